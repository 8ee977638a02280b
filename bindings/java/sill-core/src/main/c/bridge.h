/* What the native methods of the class Native share. They trust their handles and addresses, which
 * the Java side keeps alive, and nothing in the memory that the addresses name. */
#ifndef JNI_BRIDGE_H
#define JNI_BRIDGE_H

#include <jni.h>
#include <sill.h>
#include <string.h>

/* A store, with the buffers that its table calls reuse. Java lets one such call in at a time. */
struct bridge {
    sill_store *store;
    sill_buffer request;
    sill_buffer value;
    sill_buffer bookmark;
    sill_page page;
};

/* Frees the buffers that hold more than `bytes_max`. */
void bridge_trim(struct bridge *bridge, size_t bytes_max);

static inline void *pointer_of(jlong handle)
{
    return (void *)(intptr_t)handle; /* NOLINT(performance-no-int-to-ptr): Java has no pointers. */
}

static inline jlong handle_of(const void *pointer)
{
    return (jlong)(intptr_t)pointer;
}

static inline sill_store *store_of(jlong handle)
{
    return ((struct bridge *)pointer_of(handle))->store;
}

sill_status fail(sill_error *error, sill_status status, const char *message);
/* Throws a SillException for a failure, and then returns false. */
bool succeeded(JNIEnv *env, sill_status status, const sill_error *error);

/* NULL, with an exception thrown, if Java is out of memory. */
jbyteArray array_of(JNIEnv *env, sill_bytes bytes);
jlongArray longs_of(JNIEnv *env, const uint64_t *numbers, size_t count);

/* Reads what the class Output wrote: big-endian numbers, and bytes. Past the end it gives zeros. */
struct reader {
    const uint8_t *next;
    size_t left;
    bool failed;
};

static inline sill_bytes read_bytes(struct reader *reader, size_t size)
{
    if (size > reader->left) {
        reader->failed = true;
        reader->left = 0;
        return (sill_bytes){NULL, 0};
    }
    const sill_bytes bytes = {reader->next, size};
    reader->next += size;
    reader->left -= size;
    return bytes;
}

static inline uint32_t read_u32(struct reader *reader)
{
    uint32_t number = 0;
    const sill_bytes bytes = read_bytes(reader, sizeof number);
    if (bytes.size > 0) {
        memcpy(&number, bytes.data, sizeof number);
    }
    return __builtin_bswap32(number);
}

static inline int64_t read_i64(struct reader *reader)
{
    const uint64_t high = read_u32(reader);
    return (int64_t)(high << 32 | read_u32(reader));
}

static inline sill_bytes read_sized(struct reader *reader)
{
    return read_bytes(reader, read_u32(reader));
}

#define NATIVE_METHOD(name, signature, function) \
    {                                            \
        name, signature, (void *)(function)      \
    }
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

jint register_checkpoint_calls(JNIEnv *env, jclass native);
jint register_store_calls(JNIEnv *env, jclass native);
jint register_table_calls(JNIEnv *env, jclass native);
jint register_transfer_calls(JNIEnv *env, jclass native);

#endif
