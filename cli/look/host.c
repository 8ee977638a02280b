#include "host.h"

#include <inttypes.h>

#include "common/escape.h"
#include "common/help.h"
#include "query/description.h"
#include "run/progress.h"

const char *host_name(enum host host)
{
    static const char *const names[] = {NULL, "sill run", "Flink", "Kafka Streams"};
    return names[host];
}

static bool is_of_run(struct slice metadata)
{
    return progress_version_of(metadata) == PROGRESS_VERSION;
}

struct slice run_option(struct slice metadata, const char *option)
{
    const struct slice quoted = description_value(metadata, slice_of(option));
    return is_of_run(metadata) && quoted.size >= 2
               ? (struct slice){quoted.data + 1, quoted.size - 2}
               : (struct slice){NULL, 0};
}

static struct lens lens_for_run(struct slice metadata)
{
    struct lens lens = {.host = HOST_RUN, .unit_ns = MICROSECOND_NS};
    for (struct slice rest = run_option(metadata, "--key"); rest.data != NULL; lens.key_columns++) {
        slice_split(&rest, ',');
    }
    return lens;
}

/* The backend names each table's layout in its metadata. */
static struct lens lens_for_flink(struct slice layout)
{
    static const struct {
        const char *name;
        struct lens lens;
    } layouts[] = {
        {"PLAIN", {.host = HOST_FLINK}},
        {"TIMER", {.host = HOST_FLINK, .unit_ns = MILLISECOND_NS}},
        {"WINDOW", {.host = HOST_FLINK, .unit_ns = MILLISECOND_NS, .window_size = 16}},
        {"SLICE", {.host = HOST_FLINK, .unit_ns = MILLISECOND_NS, .window_size = 8}},
    };
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        if (slice_is(layout, layouts[i].name)) {
            return layouts[i].lens;
        }
    }
    return (struct lens){.host = HOST_UNKNOWN};
}

/* The metadata of sill-kafka is as Java's DataOutputStream writes it. Past its end, `rest->data`
 * becomes NULL. */
static struct slice take(struct slice *rest, size_t size)
{
    if (rest->data == NULL || size > rest->size) {
        *rest = (struct slice){NULL, 0};
        return slice_of("");
    }
    *rest = (struct slice){rest->data + size, rest->size - size};
    return (struct slice){rest->data - size, size};
}

static uint64_t take_number(struct slice *rest, size_t size)
{
    const struct slice bytes = take(rest, size);
    uint64_t number = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        number = number << 8 | (uint8_t)bytes.data[i];
    }
    return number;
}

static struct slice take_text(struct slice *rest)
{
    return take(rest, take_number(rest, 2));
}

static const struct kafka_kind {
    const char *start; /* Of the store's encoding. */
    const char *name;
    bool is_timed;
    size_t tag_size;
} kafka_kinds[] = {
    {"KEY_VALUES ", "key-value store", false, 0},
    {"WINDOWS ", "window store, timed by window start", true, 0},
    {"DUPLICATES ", "window store with duplicates, whose fields are sequence numbers", true, 8},
    {"SESSIONS ", "session store, timed by session end, whose fields are the starts", true, 8},
};

/* NULL if the metadata is another host's. */
static const struct kafka_kind *take_kafka_kind(struct slice *metadata)
{
    const bool is_known_version = take_number(metadata, 1) == 1;
    const struct slice encoding = take_text(metadata);
    for (size_t i = 0; i < COUNT_OF(kafka_kinds) && is_known_version; i++) {
        if (slice_starts_with(encoding, slice_of(kafka_kinds[i].start))) {
            return &kafka_kinds[i];
        }
    }
    return NULL;
}

static struct lens choose_lens(sill_table *table, const char *name, struct slice metadata)
{
    if (is_of_run(metadata)) {
        return lens_for_run(metadata);
    }
    const struct kafka_kind *kind = take_kafka_kind(&metadata);
    if (kind != NULL) {
        return (struct lens){.host = HOST_KAFKA,
                             .unit_ns = kind->is_timed ? MILLISECOND_NS : 0,
                             .tag_size = strcmp(name, "by-time") == 0 ? kind->tag_size : 0};
    }
    sill_buffer own = {0};
    (void)sill_table_get_metadata(table, &own, NULL);
    const struct lens lens = lens_for_flink((struct slice){own.data, own.size});
    sill_buffer_free(&own);
    return lens;
}

struct lens host_lens_for(sill_table *table, struct slice metadata)
{
    sill_table_info info = {.struct_size = sizeof info, .name = ""};
    (void)sill_table_get_info(table, &info, NULL);
    struct lens lens = choose_lens(table, info.name, metadata);
    lens.is_untimed = info.bucket_span == 0;
    return lens;
}

/* The rest of a run's metadata is its own bookkeeping. */
static void describe_query(struct slice metadata, struct text *out)
{
    struct text words = {0};
    while (metadata.size > 0) {
        const struct slice line = slice_split(&metadata, '\n');
        if (slice_starts_with(line, slice_of("--"))) {
            text_add(&words, slice_of(words.size > 0 ? " " : ""));
            escape_for_terminal(&words, line);
        }
    }
    text_add(out, slice_of("\nQuery\n  "));
    help_add_wrapped(out, text_slice(&words), 2);
    text_free(&words);
}

static void describe_kafka_store(const struct kafka_kind *kind, struct slice rest, struct text *out)
{
    take(&rest, 1 + 8);
    const int64_t stream_time = (int64_t)take_number(&rest, 8);
    take(&rest, 8);
    text_printf(out, "\nKafka Streams\n  %s\n", kind->name);
    if (kind->is_timed && stream_time >= 0) {
        const struct lens lens = {.unit_ns = MILLISECOND_NS};
        text_printf(out, "  stream time %s\n", lens_time_label(&lens, stream_time).string);
    }
    for (uint64_t left = take_number(&rest, 4); left > 0 && rest.size > 0; left--) {
        text_add(out, slice_of("  "));
        escape_for_terminal(out, take_text(&rest));
        text_printf(out, ", partition %" PRIu64, take_number(&rest, 4));
        text_printf(out, ", at offset %" PRId64 "\n", (int64_t)take_number(&rest, 8));
    }
}

bool host_describe_metadata(struct slice metadata, struct text *out)
{
    if (is_of_run(metadata)) {
        describe_query(metadata, out);
        return true;
    }
    const struct kafka_kind *kind = take_kafka_kind(&metadata);
    if (kind != NULL) {
        describe_kafka_store(kind, metadata, out);
    }
    return kind != NULL;
}
