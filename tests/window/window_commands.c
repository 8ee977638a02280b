/* Commands for a window operator, which sums its values.
 *
 *     open KIND OPTION...  a new one: global, tumbling, sliding, session or given. The options are
 *                          size=, slide=, offset=, gap=, lateness=, early= and late= (such as
 *                          count:2,delay:60,period:10), discarding, retracting, merge-touching,
 *                          late-before-merge, notices, and concatenate to string values together
 *     add EVENT...         one batch, with the firing that it causes. In a:5@26/20 the key is a (by
 *                          default k), the value 5 (1), the time 26, and the watermark then 20.
 *                          @1+@2 is a bundle, and @5[0,8)[4,12) lists given windows
 *     watermark TIME       advances and fires
 *     clock TIME           the same for the clock
 *     advance TIME         only advances the watermark
 *     fire COUNT           takes that many panes
 *     assign TIME...       the starts of each time's windows
 *     state                the stored accumulators, as key@time
 *     peek                 what the end of the input would fire
 *     spill, restore       restore checkpoints first */
#include "script.h"

enum {
    EVENTS_MAX = 32,
    WINDOWS_MAX = 4,
};

/* What an event points to. */
struct event_memory {
    sill_value value;
    sill_window windows[WINDOWS_MAX];
};

static void print_time(struct script *script, int64_t time)
{
    if (time == INT64_MIN || time == INT64_MAX) {
        PRINT(script, "%s", time == INT64_MIN ? "min" : "max");
    } else {
        PRINT(script, "%" PRId64, time);
    }
}

static bool concatenates(const struct script *script)
{
    return script->job.options.aggregate == &concatenation;
}

static void print_result(struct script *script, sill_bytes result)
{
    if (concatenates(script)) {
        PRINT(script, " %.*s", (int)result.size, (const char *)result.data);
    } else {
        PRINT(script, " %" PRId64, ((const sill_result *)result.data)[1].integer);
    }
}

static void print_pane(struct script *script, const sill_pane *pane)
{
    static const char *const timings[] = {"on time", "late", "early"};
    PRINT(script, "%.*s [", (int)pane->key.size, (const char *)pane->key.data);
    print_time(script, pane->start);
    PRINT(script, ",");
    print_time(script, pane->end);
    PRINT(script, ")");
    if (pane->flags == SILL_PANE_MERGED) {
        PRINT(script, " session %" PRId64 " merges into %" PRId64 "\n", pane->session,
              pane->merged_into);
    } else if (pane->flags == SILL_PANE_EXPIRED) {
        PRINT(script, " session %" PRId64 " expires\n", pane->session);
    } else {
        print_result(script, pane->result);
        PRINT(script, " %s #%" PRIu64 "%s\n", timings[pane->timing], pane->index,
              pane->flags == SILL_PANE_RETRACTION ? " is retracted" : "");
    }
}

static void run_spill(struct script *script)
{
    OK(sill_store_spill(script->job.store, &test_error));
}

static void run_restore(struct script *script)
{
    struct job *job = &script->job;
    OK(sill_store_checkpoint(job->store, ++job->checkpoint_id, text(""), &test_error));
    job_crash(job);
}

static void disturb(struct script *script)
{
    if (script->way == SPILLING) {
        run_spill(script);
    } else if (script->way == RESTORING) {
        run_restore(script);
    }
}

static void fire(struct script *script, uint32_t panes_left)
{
    const sill_pane_page *page = &script->job.page;
    while (panes_left > 0 && job_is_firing(&script->job)) {
        const uint32_t panes_max = script->way == AS_IT_IS ? panes_left : 1;
        OK(sill_windows_fire(script->job.windows, panes_max, &script->job.page, &test_error));
        for (size_t i = 0; i < page->count; i++, panes_left--) {
            print_pane(script, &page->panes[i]);
        }
        disturb(script);
    }
}

static sill_trigger parse_trigger(char *conditions)
{
    sill_trigger trigger = {0};
    while (conditions != NULL) {
        char *value = strsep(&conditions, ",");
        const char *name = strsep(&value, ":");
        if (strcmp(name, "count") == 0) {
            trigger.count = (uint64_t)parse_number(value);
        } else if (strcmp(name, "delay") == 0) {
            trigger.delay = parse_number(value);
        } else {
            REQUIRE(strcmp(name, "period") == 0, "\"%s\" is no trigger", name);
            trigger.period = parse_number(value);
        }
    }
    return trigger;
}

static void set_choice(sill_windows_options *options, const char *name)
{
    const struct {
        const char *name;
        uint32_t *field;
        uint32_t value;
    } choices[] = {
        {"global", &options->kind, SILL_WINDOW_GLOBAL},
        {"tumbling", &options->kind, SILL_WINDOW_TUMBLING},
        {"sliding", &options->kind, SILL_WINDOW_SLIDING},
        {"session", &options->kind, SILL_WINDOW_SESSION},
        {"given", &options->kind, SILL_WINDOW_GIVEN},
        {"discarding", &options->mode, SILL_MODE_DISCARDING},
        {"retracting", &options->mode, SILL_MODE_RETRACTING},
        {"merge-touching", &options->flags, SILL_SESSIONS_MERGE_TOUCHING},
        {"late-before-merge", &options->flags, SILL_SESSIONS_LATE_BEFORE_MERGE},
        {"notices", &options->flags, SILL_SESSIONS_NOTICES},
    };
    size_t index = 0;
    while (strcmp(name, choices[index].name) != 0) {
        REQUIRE(++index < sizeof choices / sizeof *choices, "\"%s\" is no option", name);
    }
    *choices[index].field |= choices[index].value;
}

static void set_option(sill_windows_options *options, char *word)
{
    const char *name = strsep(&word, "=");
    if (strcmp(name, "concatenate") == 0) {
        options->aggregate = &concatenation;
    } else if (strcmp(name, "size") == 0) {
        options->size = parse_number(word);
    } else if (strcmp(name, "slide") == 0) {
        options->slide = parse_number(word);
    } else if (strcmp(name, "offset") == 0) {
        options->offset = parse_number(word);
    } else if (strcmp(name, "gap") == 0) {
        options->gap = parse_number(word);
    } else if (strcmp(name, "lateness") == 0) {
        options->lateness = parse_number(word);
    } else if (strcmp(name, "early") == 0) {
        options->early = parse_trigger(word);
    } else if (strcmp(name, "late") == 0) {
        options->late = parse_trigger(word);
    } else {
        set_choice(options, name);
    }
}

static void run_open(struct script *script)
{
    job_end(&script->job);
    for (char *word = next_word(script); word != NULL; word = next_word(script)) {
        set_option(&script->job.options, word);
    }
    job_start(&script->job);
    disturb(script);
}

/* Reads "0,8)[4,12)", or NULL, and returns how many windows that is. */
static size_t parse_windows(char *list, sill_window windows[WINDOWS_MAX])
{
    size_t count = 0;
    for (; list != NULL; count++) {
        REQUIRE(count < WINDOWS_MAX, "an event has too many windows");
        char *bounds = strsep(&list, "[");
        windows[count].start = parse_number(strsep(&bounds, ","));
        windows[count].end = parse_number(strsep(&bounds, ")"));
    }
    return count;
}

static sill_event parse_event(const struct script *script, char *word, struct event_memory *memory)
{
    const char *key = strchr(word, ':') != NULL ? strsep(&word, ":") : "k";
    const char *input = strsep(&word, "@");
    sill_event event = {.key = text(key), .input = text(input), .windows = memory->windows};
    char *place = strsep(&word, "/");
    event.time = parse_number(strsep(&place, "["));
    event.window_count = parse_windows(place, memory->windows);
    if (word != NULL) {
        event.flags = SILL_EVENT_WATERMARK;
        event.watermark = parse_number(word);
    }
    if (!concatenates(script)) {
        memory->value = (sill_value){.type = SILL_VALUE_INTEGER};
        memory->value.integer = input[0] != '\0' ? parse_number(input) : 1;
        event.input = (sill_bytes){&memory->value, sizeof memory->value};
    }
    return event;
}

static void print_outcome(struct script *script, const sill_event *event)
{
    static const char *const outcomes[] = {
        [SILL_OUTCOME_PARTLY_LATE] = "is late for some windows",
        [SILL_OUTCOME_LATE] = "is dropped",
        [SILL_OUTCOME_NO_WINDOW] = "is in no window",
    };
    if (event->outcome != SILL_OUTCOME_COUNTED) {
        PRINT(script, "%.*s@", (int)event->key.size, (const char *)event->key.data);
        print_time(script, event->time);
        PRINT(script, " %s\n", outcomes[event->outcome]);
    }
}

static void run_add(struct script *script)
{
    sill_event events[EVENTS_MAX];
    struct event_memory memory[EVENTS_MAX];
    size_t count = 0;
    for (char *bundle = next_word(script); bundle != NULL; bundle = next_word(script)) {
        for (; bundle != NULL; count++) {
            REQUIRE(count < EVENTS_MAX, "too many events in a batch");
            events[count] = parse_event(script, strsep(&bundle, "+"), &memory[count]);
            events[count].flags |= bundle != NULL ? SILL_EVENT_BUNDLED : 0;
        }
    }
    for (size_t done = 0, taken; done < count; done += taken) {
        const size_t offered = script->way == AS_IT_IS ? count - done : 1;
        OK(sill_windows_add(script->job.windows, events + done, offered, &taken, &test_error));
        for (size_t i = done; i < done + taken; i++) {
            print_outcome(script, &events[i]);
        }
        disturb(script);
        fire(script, UINT32_MAX);
    }
}

static void run_advance(struct script *script)
{
    OK(sill_windows_advance(script->job.windows, parse_number(next_word(script)), &test_error));
    disturb(script);
}

static void run_watermark(struct script *script)
{
    run_advance(script);
    fire(script, UINT32_MAX);
}

static void run_clock(struct script *script)
{
    const int64_t clock = parse_number(next_word(script));
    OK(sill_windows_advance_clock(script->job.windows, clock, &test_error));
    disturb(script);
    fire(script, UINT32_MAX);
}

static void run_peek(struct script *script)
{
    struct job *job = &script->job;
    job_checkpoint(job);
    job_advance(job, SILL_TIME_END);
    for (size_t i = 0; i < job->page.count; i++) {
        print_pane(script, &job->page.panes[i]);
    }
    job_crash(job);
}

static void run_fire(struct script *script)
{
    fire(script, (uint32_t)parse_number(next_word(script)));
}

static void run_assign(struct script *script)
{
    for (const char *word = next_word(script); word != NULL; word = next_word(script)) {
        struct job job = {.options = script->job.options};
        job_start(&job);
        const sill_value missing = {0};
        job_add(&job,
                &(sill_event){.time = parse_number(word), .input = {&missing, sizeof missing}}, 1);
        job_advance(&job, SILL_TIME_END);
        PRINT(script, "%s:", word);
        for (size_t i = 0; i < job.page.count; i++) {
            PRINT(script, " ");
            print_time(script, job.page.panes[i].start);
        }
        PRINT(script, "\n");
        job_end(&job);
    }
}

static void run_state(struct script *script)
{
    sill_table *table;
    OK(sill_table_open(script->job.store, "job/contents", NULL, &table, &test_error));
    const sill_scan scan = SILL_SCAN_INIT;
    sill_page page = {0};
    OK(sill_table_scan(table, &scan, NULL, &page, &test_error));
    const sill_aggregate *aggregate = script->job.options.aggregate;
    for (size_t i = 0; i < page.count; i++) {
        const sill_row *row = &page.rows[i];
        sill_result results[2];
        sill_bytes result = row->value;
        if (aggregate->extract != NULL) {
            result.size = aggregate->extract(aggregate->context, result, results, sizeof results);
            result.data = results;
        }
        PRINT(script, "stored %.*s@", (int)row->address.key.size,
              (const char *)row->address.key.data);
        print_time(script, row->address.time);
        print_result(script, result);
        PRINT(script, "\n");
    }
    if (job_all_entries(&script->job) == 0) {
        PRINT(script, "nothing is stored\n");
    }
    sill_page_free(&page);
}

const struct command window_commands[] = {
    {"open", run_open},     {"add", run_add},         {"watermark", run_watermark},
    {"clock", run_clock},   {"advance", run_advance}, {"fire", run_fire},
    {"assign", run_assign}, {"state", run_state},     {"peek", run_peek},
    {"spill", run_spill},   {"restore", run_restore}, {NULL, NULL},
};
