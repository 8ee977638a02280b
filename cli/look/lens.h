/* The keys and times of a table, as the user of its host knows and types them. */
#ifndef CLI_LENS_H
#define CLI_LENS_H

#include "common/command.h"
#include "common/units.h"

enum {
    MICROSECOND_NS = 1000,
    MILLISECOND_NS = 1000000,
    SECOND_NS = 1000000000,
};

enum host {
    HOST_UNKNOWN,
    HOST_RUN,
    HOST_FLINK,
    HOST_KAFKA,
};

struct lens {
    enum host host;
    int64_t unit_ns;    /* Of its times; 0 if that is not known. */
    size_t key_columns; /* More than one are joined as in query/key.h. */
    /* Flink ends a key with its window, of this size, and files it under a time that means nothing.
     */
    size_t window_size;
    size_t tag_size; /* Before the key, in the index of a Kafka Streams store. */
    bool is_untimed; /* So the time 0 means none. */
};

/* The option that overrules a guess, and its value: 0 if it is not given. */
#define TIME_UNIT_OPTION                                                                       \
    {                                                                                          \
        "time-unit", "UNIT",                                                                   \
            .help = "Show times as dates, counted since 1970 in s, ms, us or ns. It is known " \
                    "for the stores of sill run, Flink and Kafka Streams.",                    \
            .choices = "s ms us ns"                                                            \
    }
enum outcome time_unit_choose(const struct arguments *arguments, size_t option, int64_t *unit_ns);

/* Whether the key and time that are shown are those that are stored. */
static inline bool lens_is_clear(const struct lens *lens)
{
    return lens->host != HOST_FLINK && lens->tag_size == 0;
}

/* The key and time as the host's user knows them. The key is a part of the stored one. */
struct sight {
    struct slice key;
    int64_t time;
};
struct sight lens_apply(const struct lens *lens, const sill_address *address);

/* A key as it is typed: escaped, with commas between its columns. The second reads that back, and
 * returns false for a wrong escape. */
void lens_add_key(const struct lens *lens, struct slice key, struct text *out);
bool lens_read_key(const struct lens *lens, struct slice typed, struct text *key);

/* Adds the member "key" and, unless that string is exactly `stored`, "key_hex". */
void lens_add_key_members(const struct lens *lens, struct slice key, struct slice stored,
                          struct text *out);

struct label lens_time_label(const struct lens *lens, int64_t time);
struct label lens_span_label(const struct lens *lens, int64_t span);

#endif
