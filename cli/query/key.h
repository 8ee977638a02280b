/* Several columns as one key, whose bytes sort as the columns would one after another.
 *
 * A zero byte ends each column but the last. To keep it the lowest byte, the bytes 0 and 1 inside
 * such a column are stored as 1 1 and 1 2. The last column is stored as it is, so a key of one
 * column is just that column. */
#ifndef CLI_KEY_H
#define CLI_KEY_H

#include "common/text.h"

void key_add_column(struct text *key, struct slice column, bool is_last);

/* Takes the next column off `key`. The result may point into `scratch`. */
struct slice key_take_column(struct slice *key, bool is_last, struct text *scratch);

#endif
