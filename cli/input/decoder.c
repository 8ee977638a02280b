#include "decoder.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

enum {
    RAW_SIZE = 64 * 1024,
    TELLING_SIZE = 4 /* So many bytes tell the encoding. */
};

struct decoder {
    struct source *source;
    const char *label;
    const char *encoding; /* NULL until it is known. */
    bool converts;
    iconv_t converter;
    uint64_t converted_size;
    size_t raw_size;
    char raw[RAW_SIZE];
};

static bool open_converter(const char *encoding, iconv_t *converter)
{
    *converter = iconv_open("UTF-8", encoding);
    return (intptr_t)*converter != -1;
}

bool decoder_knows(const char *encoding)
{
    iconv_t converter = NULL;
    /* A suffix such as //IGNORE would drop bytes without a word. */
    if (encoding[0] == '\0' || strchr(encoding, '/') != NULL ||
        !open_converter(encoding, &converter)) {
        return false;
    }
    iconv_close(converter);
    return true;
}

struct decoder *decoder_new(struct source *source, const char *label, const char *encoding)
{
    struct decoder *decoder = allocate(1, sizeof *decoder);
    decoder->source = source;
    decoder->label = label;
    decoder->encoding = encoding;
    return decoder;
}

void decoder_free(struct decoder *decoder)
{
    if (decoder->converts) {
        iconv_close(decoder->converter);
    }
    free(decoder);
}

bool decoder_has_ended(const struct decoder *decoder)
{
    return decoder->raw_size == 0 && source_has_ended(decoder->source);
}

/* Without a byte order mark, the zeros of two ASCII characters give UTF-16 away. */
static const char *encoding_that_starts(const char *raw)
{
    if (memcmp(raw, "\xFF\xFE\0\0", TELLING_SIZE) == 0) {
        return "UTF-32LE";
    }
    if (memcmp(raw, "\0\0\xFE\xFF", TELLING_SIZE) == 0) {
        return "UTF-32BE";
    }
    if (memcmp(raw, "\xFF\xFE", 2) == 0 || (raw[0] && !raw[1] && raw[2] && !raw[3])) {
        return "UTF-16LE";
    }
    if (memcmp(raw, "\xFE\xFF", 2) == 0 || (!raw[0] && raw[1] && !raw[2] && raw[3])) {
        return "UTF-16BE";
    }
    return "UTF-8";
}

static enum outcome read_raw(struct decoder *decoder, size_t size_max)
{
    size_t size = 0;
    TRY(source_read(decoder->source, decoder->raw + decoder->raw_size, size_max - decoder->raw_size,
                    &size));
    decoder->raw_size += size;
    return SUCCESS;
}

static void drop_raw(struct decoder *decoder, size_t size)
{
    decoder->raw_size -= size;
    memmove(decoder->raw, decoder->raw + size, decoder->raw_size);
}

static enum outcome recognise(struct decoder *decoder)
{
    TRY(read_raw(decoder, TELLING_SIZE));
    if (decoder->raw_size == TELLING_SIZE || source_has_ended(decoder->source)) {
        memset(decoder->raw + decoder->raw_size, ' ', TELLING_SIZE - decoder->raw_size);
        decoder->encoding = encoding_that_starts(decoder->raw);
    }
    return SUCCESS;
}

static bool needs_converting(const char *encoding)
{
    return strcasecmp(encoding, "UTF-8") != 0 && strcasecmp(encoding, "UTF8") != 0;
}

/* Converts what is at hand. What precedes a wrong byte is given before the error is. */
static enum outcome convert(struct decoder *decoder, char *into, size_t capacity, size_t *size)
{
    char *from = decoder->raw;
    size_t left = decoder->raw_size;
    size_t room = capacity;
    const bool has_stopped = iconv(decoder->converter, &from, &left, &into, &room) == (size_t)-1;
    const bool is_wrong =
        has_stopped && (errno == EILSEQ || (errno == EINVAL && source_has_ended(decoder->source)));
    decoder->converted_size += decoder->raw_size - left;
    drop_raw(decoder, decoder->raw_size - left);
    *size = capacity - room;
    if (is_wrong && *size == 0) {
        return FAIL(FAILURE,
                    "%s is not valid %s at byte %" PRIu64
                    "; it is cut off, or needs another --encoding",
                    decoder->label, decoder->encoding, decoder->converted_size + 1);
    }
    return SUCCESS;
}

static enum outcome read_converted(struct decoder *decoder, char *into, size_t capacity,
                                   size_t *size)
{
    if (!decoder->converts) {
        decoder->converts = open_converter(decoder->encoding, &decoder->converter);
        if (!decoder->converts) {
            return FAIL_ERRNO("convert from", decoder->encoding);
        }
    }
    TRY(convert(decoder, into, capacity, size));
    if (*size > 0) {
        return SUCCESS;
    }
    TRY(read_raw(decoder, RAW_SIZE));
    return convert(decoder, into, capacity, size);
}

enum outcome decoder_read(struct decoder *decoder, char *into, size_t capacity, size_t *size)
{
    *size = 0;
    if (decoder->encoding == NULL) {
        TRY(recognise(decoder));
    }
    if (decoder->encoding == NULL) {
        return SUCCESS;
    }
    if (needs_converting(decoder->encoding)) {
        return read_converted(decoder, into, capacity, size);
    }
    const size_t told_size = decoder->raw_size;
    memcpy(into, decoder->raw, told_size);
    decoder->raw_size = 0;
    TRY(source_read(decoder->source, into + told_size, capacity - told_size, size));
    *size += told_size;
    return SUCCESS;
}

enum outcome decoder_rewind(struct decoder *decoder)
{
    if (decoder->converts) {
        (void)iconv(decoder->converter, NULL, NULL, NULL, NULL);
    }
    decoder->raw_size = 0;
    decoder->converted_size = 0;
    return source_rewind(decoder->source);
}

enum outcome decoder_leap(struct decoder *decoder, uint64_t *size)
{
    if (decoder->encoding == NULL || needs_converting(decoder->encoding)) {
        return SUCCESS;
    }
    const uint64_t distance = *size;
    *size = 0;
    return source_skip(decoder->source, distance);
}
