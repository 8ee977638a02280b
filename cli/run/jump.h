/* Watches for a row whose time lies so far ahead that it makes most of the rows after it late. */
#ifndef CLI_JUMP_H
#define CLI_JUMP_H

#include "settings.h"

/* The row under suspicion. All zeros if there is none. It is part of a checkpoint. */
struct jump {
    uint64_t input;
    uint64_t line;
    int64_t time_us;
    int64_t before_us;  /* The watermark that it found. */
    int64_t lead_us;    /* Over the last row that it made late. */
    uint64_t rows_then; /* How many rows the run had read, up to and with it. */
    uint64_t made_late; /* Rows behind the watermark that it found are not its doing. */
    bool was_told;
};

/* A row has moved the watermark past the newest time. */
void jump_offer(struct jump *jump, struct jump row);

/* The run's row number `rows` was late. Warns once there is no doubt, for those who watch a live
 * stream. */
void jump_note_late_row(struct jump *jump, const struct settings *settings, int64_t time_us,
                        uint64_t rows);

/* Warns at the end of the run, on less evidence. */
void jump_conclude(const struct jump *jump, const struct settings *settings, uint64_t rows);

#endif
