/* A query as lines of text, `--option "value"`, which a checkpoint stores and a resume compares.
 * Equal queries give equal lines, however they were spelled.
 *
 * So no line may ever be spelled another way, and a new option must have no line while it has its
 * default: either would make every stored run a different query. */
#ifndef CLI_DESCRIPTION_H
#define CLI_DESCRIPTION_H

#include "query.h"

void description_add_query(struct text *out, const struct query *query);

/* As a JSON string, with its quotes. `data` is NULL if the option has no line. */
struct slice description_value(struct slice description, struct slice option);

#endif
