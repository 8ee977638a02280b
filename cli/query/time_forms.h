/* The ways of writing a calendar time that are understood without --time-format. */
#ifndef CLI_TIME_FORMS_H
#define CLI_TIME_FORMS_H

struct cursor;
struct moment;

/* Of the day and the month in the likes of 03/04/2013. */
enum date_order {
    ORDER_UNKNOWN,
    ORDER_DAY_FIRST,
    ORDER_MONTH_FIRST,
};

/* The problem of a date that only the order can settle. Compare it by address. */
extern const char date_needs_order[];
/* Likewise, of one that shows it to have been wrong to put the day first because of dots. */
extern const char date_denies_dots[];

/* Returns NULL, or what is wrong as the end of a sentence that starts with the text. A date that
 * exists in only one order sets `order`, if that is unknown. */
const char *time_forms_read(struct cursor cursor, enum date_order *order, struct moment *moment);

#endif
