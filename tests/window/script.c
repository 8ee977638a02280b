/* Runs every file in scripts/ three ways: as it is, spilling after every call, and restoring from a
 * checkpoint after every call. With SILL_REWRITE set it writes the output into the files instead.
 *
 * A file is blocks of commands, a line "----", and their output up to an empty line.
 *
 *     open KIND OPTION...  a new operator: global, tumbling or sliding, with any of size=, slide=,
 *                          offset=, lateness=, and "concatenate" to string values together
 *     add EVENT...         one batch, with the firing that it causes. In a:5@26/20 the key is a (by
 *                          default k), the value 5 (1), the time 26, and the watermark then 20
 *     watermark TIME       advances and fires
 *     advance TIME         only advances
 *     fire COUNT           takes that many panes
 *     assign TIME...       the starts of each time's windows
 *     state                the stored accumulators, as key@time
 *     spill, restore       restore checkpoints first
 *
 * A time is a number, "min" or "max". */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "job.h"

enum {
    EVENTS_MAX = 32
};

enum way {
    AS_IT_IS,
    SPILLING,
    RESTORING,
    WAY_COUNT,
};

struct script {
    enum way way;
    struct job job;
    FILE *output;
    char *words; /* What is left of the command. */
};

#define PRINT(script, ...) REQUIRE(fprintf((script)->output, __VA_ARGS__) >= 0, "cannot print")

static char *next_word(struct script *script)
{
    return strsep(&script->words, " ");
}

static int64_t parse_number(const char *word)
{
    REQUIRE(word != NULL, "a number is missing");
    if (strcmp(word, "min") == 0 || strcmp(word, "max") == 0) {
        return word[1] == 'i' ? INT64_MIN : INT64_MAX;
    }
    char *end;
    const int64_t number = strtoll(word, &end, 10);
    REQUIRE(end != word && *end == '\0', "\"%s\" is no number", word);
    return number;
}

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
    PRINT(script, "%.*s [", (int)pane->key.size, (const char *)pane->key.data);
    print_time(script, pane->start);
    PRINT(script, ",");
    print_time(script, pane->end);
    PRINT(script, ")");
    print_result(script, pane->result);
    PRINT(script, " %s #%" PRIu64 "\n", pane->timing == SILL_TIMING_LATE ? "late" : "on time",
          pane->index);
}

static void run_spill(struct script *script)
{
    OK(sill_store_spill(script->job.store, &test_error));
}

static void run_restore(struct script *script)
{
    job_checkpoint(&script->job);
    job_crash(&script->job);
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
    do {
        const uint32_t panes_max = script->way == AS_IT_IS ? panes_left : 1;
        OK(sill_windows_fire(script->job.windows, panes_max, &script->job.page, &test_error));
        for (size_t i = 0; i < page->count; i++, panes_left--) {
            print_pane(script, &page->panes[i]);
        }
        disturb(script);
    } while (page->more && panes_left > 0);
}

static void set_option(sill_windows_options *options, char *word)
{
    const char *name = strsep(&word, "=");
    if (strcmp(name, "tumbling") == 0) {
        options->kind = SILL_WINDOW_TUMBLING;
    } else if (strcmp(name, "sliding") == 0) {
        options->kind = SILL_WINDOW_SLIDING;
    } else if (strcmp(name, "concatenate") == 0) {
        options->aggregate = &concatenation;
    } else if (strcmp(name, "size") == 0) {
        options->size = parse_number(word);
    } else if (strcmp(name, "slide") == 0) {
        options->slide = parse_number(word);
    } else if (strcmp(name, "offset") == 0) {
        options->offset = parse_number(word);
    } else if (strcmp(name, "lateness") == 0) {
        options->lateness = parse_number(word);
    } else {
        REQUIRE(strcmp(name, "global") == 0, "\"%s\" is no option", name);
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

static sill_event parse_event(const struct script *script, char *word, sill_value *value)
{
    const char *key = strchr(word, ':') != NULL ? strsep(&word, ":") : "k";
    const char *input = strsep(&word, "@");
    sill_event event = {.key = text(key), .input = text(input)};
    event.time = parse_number(strsep(&word, "/"));
    if (word != NULL) {
        event.flags = SILL_EVENT_WATERMARK;
        event.watermark = parse_number(word);
    }
    if (!concatenates(script)) {
        *value = (sill_value){.type = SILL_VALUE_INTEGER};
        value->integer = input[0] != '\0' ? parse_number(input) : 1;
        event.input = (sill_bytes){value, sizeof *value};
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
    sill_value values[EVENTS_MAX];
    size_t count = 0;
    for (char *word = next_word(script); word != NULL; word = next_word(script), count++) {
        REQUIRE(count < EVENTS_MAX, "too many events in a batch");
        events[count] = parse_event(script, word, &values[count]);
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
    if (page.count == 0) {
        PRINT(script, "nothing is stored\n");
    }
    sill_page_free(&page);
}

static void run_command(struct script *script, const char *line)
{
    static const struct {
        const char *name;
        void (*run)(struct script *);
    } commands[] = {
        {"open", run_open},       {"add", run_add},     {"watermark", run_watermark},
        {"advance", run_advance}, {"fire", run_fire},   {"assign", run_assign},
        {"state", run_state},     {"spill", run_spill}, {"restore", run_restore},
    };
    char copy[256];
    REQUIRE(snprintf(copy, sizeof copy, "%s", line) < (int)sizeof copy, "the line is too long");
    script->words = copy;
    const char *name = next_word(script);
    size_t index = 0;
    while (strcmp(name, commands[index].name) != 0) {
        REQUIRE(++index < sizeof commands / sizeof *commands, "\"%s\" is no command", name);
    }
    commands[index].run(script);
    script->words = NULL;
}

/* Text that grows in memory. */
struct memory_file {
    FILE *stream;
    char *text;
    size_t size;
};

static void memory_file_open(struct memory_file *file)
{
    file->stream = open_memstream(&file->text, &file->size);
    REQUIRE(file->stream != NULL, "no memory");
}

static void memory_file_close(struct memory_file *file)
{
    REQUIRE(fclose(file->stream) == 0, "no memory");
    free(file->text);
}

static const char *memory_file_text(struct memory_file *file)
{
    REQUIRE(fflush(file->stream) == 0, "no memory");
    return file->text;
}

struct source {
    const char *path;
    FILE *stream;
    int line_number;
    char line[256];
};

static bool read_line(struct source *source)
{
    if (fgets(source->line, sizeof source->line, source->stream) == NULL) {
        return false;
    }
    source->line[strcspn(source->line, "\n")] = '\0';
    source->line_number++;
    return true;
}

/* Runs the next block and adds it, with the output that it gave, to `transcript`. Returns whether
 * another may follow. */
static bool run_block(struct script *script, struct source *source, FILE *transcript, bool check)
{
    static const char *const ways[] = {"as it is", "spilling", "restoring"};
    struct memory_file actual;
    memory_file_open(&actual);
    script->output = actual.stream;
    while (read_line(source) && strcmp(source->line, "----") != 0) {
        test_context("%s:%d, %s", source->path, source->line_number, ways[script->way]);
        (void)fprintf(transcript, "%s\n", source->line);
        if (source->line[0] != '#' && source->line[0] != '\0') {
            run_command(script, source->line);
        }
    }
    struct memory_file expected;
    memory_file_open(&expected);
    bool more = read_line(source);
    for (; more && source->line[0] != '\0'; more = read_line(source)) {
        (void)fprintf(expected.stream, "%s\n", source->line);
    }
    REQUIRE(!check || strcmp(memory_file_text(&actual), memory_file_text(&expected)) == 0,
            "the output is\n%sand not\n%s", actual.text, expected.text);
    (void)fprintf(transcript, "----\n%s%s", memory_file_text(&actual), more ? "\n" : "");
    memory_file_close(&expected);
    memory_file_close(&actual);
    return more;
}

static glob_t paths;

START_TEST(script_gives_its_output)
{
    struct script script = {.way = (enum way)(_i % WAY_COUNT)};
    struct source source = {.path = paths.gl_pathv[_i / WAY_COUNT]};
    const bool rewrite = getenv("SILL_REWRITE") != NULL && script.way == AS_IT_IS;
    source.stream = fopen(source.path, "r");
    REQUIRE(source.stream != NULL, "cannot read %s", source.path);

    struct memory_file transcript;
    memory_file_open(&transcript);
    while (run_block(&script, &source, transcript.stream, !rewrite)) {
    }
    job_end(&script.job);
    (void)fclose(source.stream);
    if (rewrite) {
        FILE *file = fopen(source.path, "w");
        REQUIRE(file != NULL && fputs(memory_file_text(&transcript), file) >= 0 &&
                    fclose(file) == 0,
                "cannot write %s", source.path);
    }
    memory_file_close(&transcript);
}
END_TEST

Suite *test_suite(void)
{
    (void)glob("scripts/*.txt", 0, NULL, &paths); /* Finding none runs no test, which fails. */
    Suite *suite = suite_create("window scripts");
    tcase_add_loop_test(test_case(suite, "scripts"), script_gives_its_output, 0,
                        (int)paths.gl_pathc * WAY_COUNT);
    return suite;
}
