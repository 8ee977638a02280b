#include "bridge.h"

#include <stdio.h>

static void trim(sill_buffer *buffer, size_t bytes_max)
{
    if (buffer->capacity > bytes_max) {
        sill_buffer_free(buffer);
    }
}

void bridge_trim(struct bridge *bridge, size_t bytes_max)
{
    trim(&bridge->request, bytes_max);
    trim(&bridge->value, bytes_max);
    trim(&bridge->bookmark, bytes_max);
    if (bridge->page.row_memory.capacity + bridge->page.byte_memory.capacity > bytes_max) {
        sill_page_free(&bridge->page);
    }
}

sill_status fail(sill_error *error, sill_status status, const char *message)
{
    error->status = status;
    error->system_errno = 0;
    (void)snprintf(error->message, sizeof error->message, "%s", message);
    return status;
}

/* The message goes as bytes, since a path in it need not be the UTF-8 that JNI insists on. */
static void throw_error(JNIEnv *env, sill_status status, const sill_error *error)
{
    jclass type = (*env)->FindClass(env, "io/sill/SillException");
    jmethodID make = type != NULL ? (*env)->GetMethodID(env, type, "<init>", "(I[B)V") : NULL;
    jbyteArray message =
        make != NULL ? array_of(env, (sill_bytes){error->message, strlen(error->message)}) : NULL;
    jobject thrown = message != NULL ? (*env)->NewObject(env, type, make, status, message) : NULL;
    if (thrown != NULL) {
        (void)(*env)->Throw(env, thrown);
    }
}

bool succeeded(JNIEnv *env, sill_status status, const sill_error *error)
{
    if (status < 0) {
        throw_error(env, status, error);
    }
    return status >= 0;
}

jbyteArray array_of(JNIEnv *env, sill_bytes bytes)
{
    jbyteArray array = (*env)->NewByteArray(env, (jsize)bytes.size);
    if (array != NULL && bytes.size > 0) {
        (*env)->SetByteArrayRegion(env, array, 0, (jsize)bytes.size, bytes.data);
    }
    return array;
}

jlongArray longs_of(JNIEnv *env, const uint64_t *numbers, size_t count)
{
    jlongArray array = (*env)->NewLongArray(env, (jsize)count);
    if (array != NULL) {
        (*env)->SetLongArrayRegion(env, array, 0, (jsize)count, (const jlong *)numbers);
    }
    return array;
}
