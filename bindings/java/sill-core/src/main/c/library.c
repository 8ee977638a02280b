/* Loading the library, and the memory that Java's buffers live in. */
#include <stdio.h>
#include <stdlib.h>

#include "bridge.h"

/* Debian compiles liblmdb.a for executables, whose code can go into a library as long as all the
 * data that it names is in that library too. LMDB names one thing of libc's, stderr, so the linker
 * points it at this copy, and __real_stderr at the original. */
FILE *__wrap_stderr;
extern __attribute__((visibility("default"))) FILE *__real_stderr;

static jobject allocate(JNIEnv *env, jclass native, jint size)
{
    (void)native;
    void *memory = calloc(1, (size_t)size);
    if (memory == NULL) {
        sill_error error;
        (void)succeeded(env, fail(&error, SILL_NO_MEMORY, "no memory for a buffer"), &error);
        return NULL;
    }
    jobject buffer = (*env)->NewDirectByteBuffer(env, memory, size);
    if (buffer == NULL) {
        free(memory);
    }
    return buffer;
}

static jlong address_of(JNIEnv *env, jclass native, jobject buffer)
{
    (void)native;
    return handle_of((*env)->GetDirectBufferAddress(env, buffer));
}

static void release(JNIEnv *env, jclass native, jlong address)
{
    (void)env, (void)native;
    free(pointer_of(address));
}

JNIEXPORT jint JNI_OnLoad(JavaVM *vm, void *reserved)
{
    (void)reserved;
    __wrap_stderr = __real_stderr;
    static const JNINativeMethod methods[] = {
        NATIVE_METHOD("allocate", "(I)Ljava/nio/ByteBuffer;", allocate),
        NATIVE_METHOD("addressOf", "(Ljava/nio/ByteBuffer;)J", address_of),
        NATIVE_METHOD("release", "(J)V", release),
    };
    JNIEnv *env = NULL;
    if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) != JNI_OK) {
        return JNI_ERR;
    }
    jclass native = (*env)->FindClass(env, "io/sill/internal/Native");
    const bool registered =
        native != NULL &&
        (*env)->RegisterNatives(env, native, methods, COUNT_OF(methods)) == JNI_OK &&
        register_checkpoint_calls(env, native) == JNI_OK &&
        register_store_calls(env, native) == JNI_OK &&
        register_table_calls(env, native) == JNI_OK &&
        register_transfer_calls(env, native) == JNI_OK;
    return registered ? JNI_VERSION_1_8 : JNI_ERR;
}
