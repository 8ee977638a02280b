#include "json.h"

#include "common/utf8.h"

static struct place place_after(struct place place, struct slice bytes)
{
    const char *const end = bytes.data + bytes.size;
    for (const char *at = bytes.data; (at = memchr(at, '\n', (size_t)(end - at))) != NULL;) {
        place.line++;
        place.line_offset = place.offset + (uint64_t)(++at - bytes.data);
    }
    place.offset += bytes.size;
    return place;
}

void json_locate(const struct record *record, const char *at, uint64_t *line, uint64_t *column)
{
    const struct place place = place_after(
        record->start, (struct slice){record->bytes.data, (size_t)(at - record->bytes.data)});
    *line = place.line;
    *column = place.offset - place.line_offset + 1;
}

static void pass_over(struct buffer *buffer, size_t size)
{
    buffer->place = place_after(buffer->place, (struct slice){buffer_rest(buffer).data, size});
    buffer->parsed += size;
}

/* Returns false if the bytes run out first. A comma too many or too few changes no meaning. */
static bool reach_record(struct buffer *buffer, struct json *json)
{
    for (struct slice rest = buffer_rest(buffer); rest.size > 0; rest = buffer_rest(buffer)) {
        const char c = rest.data[0];
        size_t size = 1;
        if (json->has_arrays && c == (json->is_inside_array ? ']' : '[')) {
            json->is_inside_array = !json->is_inside_array;
        } else if (c == BYTE_ORDER_MARK[0] && rest.size < strlen(BYTE_ORDER_MARK)) {
            return buffer->has_ended;
        } else if (memcmp(rest.data, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
            size = strlen(BYTE_ORDER_MARK);
        } else if (c != ' ' && c != '\n' && c != '\r' && c != '\t' && c != ',') {
            return true;
        }
        pass_over(buffer, size);
    }
    return false;
}

static enum step refuse(struct record *record, const char *at, const char *problem)
{
    record->problem_at = at;
    record->problem = problem;
    return STEP_REFUSED;
}

static enum step refuse_as_too_long(struct record *record)
{
    return refuse(record, record->bytes.data, "the record is over 16 MiB");
}

static enum step ask_for_bytes(const struct buffer *buffer, struct record *record)
{
    return buffer_rest(buffer).size > RECORD_SIZE_MAX ? refuse_as_too_long(record)
                                                      : STEP_NEEDS_BYTES;
}

static enum step reject_line(struct buffer *buffer, struct record *record, const char *at,
                             const char *problem)
{
    record->bytes = buffer_next_line(buffer);
    if (record->bytes.size == 0 || record->bytes.size > RECORD_SIZE_MAX) {
        return ask_for_bytes(buffer, record);
    }
    const char *const line_end = record->bytes.data + record->bytes.size - 1;
    /* Read line by line, the objects inside one that is spread out would pass for rows. */
    if (at > line_end && (line_end[1] == ' ' || line_end[1] == '\t' || line_end[1] == '"')) {
        return refuse(record, at, problem);
    }
    /* A line that was cut off shows only when the next one does not fit. */
    const bool is_cut = at > line_end && record->bytes.size > strlen("{\r\n");
    record->problem_at = is_cut ? line_end : at;
    record->problem = is_cut ? "the line ends before its JSON object does" : problem;
    pass_over(buffer, record->bytes.size);
    return STEP_MALFORMED;
}

static enum step take_line(struct buffer *buffer, struct record *record, struct json_scan scan)
{
    const struct slice rest = buffer_rest(buffer);
    if (rest.data[0] != '{') {
        return reject_line(buffer, record, rest.data, "the line is not a JSON object");
    }
    const char *after = scan.stop;
    while (scan.problem == NULL &&
           (*after == ' ' || *after == '\r' || *after == '\t' || *after == ',')) {
        after++;
    }
    if (after == rest.data + rest.size && !buffer->has_ended) {
        return ask_for_bytes(buffer, record);
    }
    if (scan.problem != NULL || (*after != '\n' && *after != '{')) {
        return reject_line(buffer, record, after,
                           scan.problem != NULL ? scan.problem : "text follows the JSON object");
    }
    record->bytes.size = (size_t)((*after == '\n' ? after + 1 : scan.stop) - rest.data);
    if (scan.has_line_feeds || *after != '\n') {
        pass_over(buffer, record->bytes.size);
    } else {
        buffer_pass(buffer, record->bytes.size, 1);
        buffer->place.line_offset = buffer->place.offset;
    }
    return STEP_RECORD;
}

static enum step take_element(struct buffer *buffer, struct record *record, struct json_scan scan)
{
    const struct slice rest = buffer_rest(buffer);
    const bool is_object = rest.data[0] == '{';
    if (scan.stop == rest.data + rest.size && (scan.problem != NULL || !is_object)) {
        return buffer->has_ended ? refuse(record, rest.data, "the JSON is cut off in this record")
                                 : ask_for_bytes(buffer, record);
    }
    if (scan.problem != NULL) {
        return refuse(record, scan.stop, scan.problem);
    }
    record->bytes.size = (size_t)(scan.stop - rest.data);
    pass_over(buffer, record->bytes.size);
    record->problem_at = rest.data;
    record->problem = "the array's element is not a JSON object";
    return is_object ? STEP_RECORD : STEP_MALFORMED;
}

enum step json_next(struct buffer *buffer, struct json *json, struct record *record)
{
    const bool is_there = reach_record(buffer, json);
    const struct slice rest = buffer_rest(buffer);
    record->start = buffer->place;
    record->bytes = (struct slice){rest.data, 0};
    if (!is_there && !buffer->has_ended) {
        return STEP_NEEDS_BYTES;
    }
    if (!is_there) {
        return json->is_inside_array ? refuse(record, rest.data, "the JSON is cut off before its ]")
                                     : STEP_END;
    }
    if (json->has_arrays && !json->is_inside_array) {
        return refuse(record, rest.data, "text follows the JSON array");
    }
    const struct json_scan scan = json_scan(rest, &json->paths, record);
    if (scan.stop - rest.data > RECORD_SIZE_MAX) {
        return refuse_as_too_long(record);
    }
    if (scan.is_too_deep) {
        return refuse(record, scan.stop, scan.problem);
    }
    return json->has_arrays ? take_element(buffer, record, scan) : take_line(buffer, record, scan);
}
