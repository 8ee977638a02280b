/* Taking checkpoints, and listing, dropping and restoring those that are kept. */
#include "bridge.h"

static jlong checkpoint_begin(JNIEnv *env, jclass native, jlong store, jlong id,
                              jbyteArray metadata)
{
    (void)native;
    const size_t size = (size_t)(*env)->GetArrayLength(env, metadata);
    jbyte *bytes = (*env)->GetByteArrayElements(env, metadata, NULL);
    if (bytes == NULL) {
        return 0;
    }
    sill_checkpoint *checkpoint = NULL;
    sill_error error;
    const sill_status status =
        sill_checkpoint_begin(store_of(store), id, (sill_bytes){bytes, size}, &checkpoint, &error);
    (*env)->ReleaseByteArrayElements(env, metadata, bytes, JNI_ABORT);
    return succeeded(env, status, &error) ? handle_of(checkpoint) : 0;
}

static void checkpoint_finish(JNIEnv *env, jclass native, jlong checkpoint)
{
    (void)native;
    sill_error error;
    (void)succeeded(env, sill_checkpoint_finish(pointer_of(checkpoint), NULL, &error), &error);
}

static void checkpoint_cancel(JNIEnv *env, jclass native, jlong checkpoint)
{
    (void)env, (void)native;
    sill_checkpoint_cancel(pointer_of(checkpoint));
}

static void checkpoint_drop(JNIEnv *env, jclass native, jlong store, jlong id)
{
    (void)native;
    sill_error error;
    (void)succeeded(env, sill_store_drop_checkpoint(store_of(store), id, 0, &error), &error);
}

static void commit(JNIEnv *env, jclass native, jlong store, jlong id)
{
    (void)native;
    sill_error error;
    (void)succeeded(env, sill_store_commit(store_of(store), id, &error), &error);
}

static void restore(JNIEnv *env, jclass native, jlong store, jlong id)
{
    (void)native;
    sill_error error;
    (void)succeeded(env, sill_store_restore(store_of(store), id, 0, &error), &error);
}

static jlongArray describe(JNIEnv *env, sill_status status, const sill_checkpoint_info *info,
                           const sill_error *error)
{
    if (!succeeded(env, status, error) || status == SILL_NOT_FOUND) {
        return NULL;
    }
    const uint64_t numbers[] = {(uint64_t)info->id, info->is_current, info->disk_bytes};
    return longs_of(env, numbers, COUNT_OF(numbers));
}

static jlongArray checkpoint_at(JNIEnv *env, jclass native, jlong store, jint index)
{
    (void)native;
    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    sill_error error;
    const sill_status status =
        sill_store_checkpoint_at(store_of(store), (size_t)index, &info, &error);
    return describe(env, status, &info, &error);
}

static jlongArray checkpoint_current(JNIEnv *env, jclass native, jlong store)
{
    (void)native;
    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    sill_error error;
    const sill_status status = sill_store_find_checkpoint(store_of(store), SILL_CHECKPOINT_CURRENT,
                                                          0, &info, NULL, &error);
    return describe(env, status, &info, &error);
}

static jbyteArray checkpoint_metadata(JNIEnv *env, jclass native, jlong store, jlong id)
{
    (void)native;
    sill_buffer metadata = {NULL, 0, 0};
    sill_error error;
    const sill_status status =
        sill_store_find_checkpoint(store_of(store), id, 0, NULL, &metadata, &error);
    jbyteArray array = succeeded(env, status, &error) && status == SILL_OK
                           ? array_of(env, (sill_bytes){metadata.data, metadata.size})
                           : NULL;
    sill_buffer_free(&metadata);
    return array;
}

jint register_checkpoint_calls(JNIEnv *env, jclass native)
{
    static const JNINativeMethod methods[] = {
        NATIVE_METHOD("checkpointBegin", "(JJ[B)J", checkpoint_begin),
        NATIVE_METHOD("checkpointFinish", "(J)V", checkpoint_finish),
        NATIVE_METHOD("checkpointCancel", "(J)V", checkpoint_cancel),
        NATIVE_METHOD("checkpointDrop", "(JJ)V", checkpoint_drop),
        NATIVE_METHOD("commit", "(JJ)V", commit),
        NATIVE_METHOD("restore", "(JJ)V", restore),
        NATIVE_METHOD("checkpointAt", "(JI)[J", checkpoint_at),
        NATIVE_METHOD("checkpointCurrent", "(J)[J", checkpoint_current),
        NATIVE_METHOD("checkpointMetadata", "(JJ)[B", checkpoint_metadata),
    };
    return (*env)->RegisterNatives(env, native, methods, COUNT_OF(methods));
}
