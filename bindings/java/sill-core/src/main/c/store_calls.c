/* The calls on whole pools, stores, views and tables. Text comes as bytes that end in a NUL. */
#include <stdlib.h>

#include "bridge.h"

static jlong pool_open(JNIEnv *env, jclass native, jlong memory_bytes, jlong mapped_bytes_max,
                       jint workers)
{
    (void)native;
    sill_pool_options options = SILL_POOL_OPTIONS_INIT;
    options.memory_bytes = (uint64_t)memory_bytes;
    options.mapped_bytes_max = (uint64_t)mapped_bytes_max;
    options.workers = (uint32_t)workers;
    sill_pool *pool = NULL;
    sill_error error;
    return succeeded(env, sill_pool_open(&options, &pool, &error), &error) ? handle_of(pool) : 0;
}

static void pool_close(JNIEnv *env, jclass native, jlong pool)
{
    (void)env, (void)native;
    sill_pool_close(pointer_of(pool));
}

static jlongArray pool_stats(JNIEnv *env, jclass native, jlong pool)
{
    (void)native;
    sill_pool_stats stats = SILL_POOL_STATS_INIT;
    sill_error error;
    if (!succeeded(env, sill_pool_get_stats(pointer_of(pool), &stats, &error), &error)) {
        return NULL;
    }
    const uint64_t numbers[] = {stats.memory_bytes, stats.memory_bytes_peak, stats.stalls};
    return longs_of(env, numbers, COUNT_OF(numbers));
}

static jlong store_open(JNIEnv *env, jclass native, jlong pool, jbyteArray directory,
                        jint group_count, jint first, jint end)
{
    (void)native;
    jbyte *path = (*env)->GetByteArrayElements(env, directory, NULL);
    if (path == NULL) {
        return 0;
    }
    sill_store_options options = SILL_STORE_OPTIONS_INIT;
    options.group_count = (uint32_t)group_count;
    options.groups = (sill_groups){(uint32_t)first, (uint32_t)end};
    sill_error error;
    struct bridge *bridge = calloc(1, sizeof *bridge);
    const sill_status status = bridge != NULL ? sill_store_open(pointer_of(pool), (char *)path,
                                                                &options, &bridge->store, &error)
                                              : fail(&error, SILL_NO_MEMORY, "out of memory");
    (*env)->ReleaseByteArrayElements(env, directory, path, JNI_ABORT);
    if (!succeeded(env, status, &error)) {
        free(bridge);
        return 0;
    }
    return handle_of(bridge); /* NOLINT(clang-analyzer-unix.Malloc): Java holds it now. */
}

static void store_close(JNIEnv *env, jclass native, jlong store)
{
    (void)env, (void)native;
    struct bridge *bridge = pointer_of(store);
    sill_store_close(bridge->store);
    bridge_trim(bridge, 0);
    free(bridge);
}

static void store_spill(JNIEnv *env, jclass native, jlong store)
{
    (void)native;
    sill_error error;
    (void)succeeded(env, sill_store_spill(store_of(store), &error), &error);
}

static void store_settle(JNIEnv *env, jclass native, jlong store)
{
    (void)native;
    sill_error error;
    (void)succeeded(env, sill_store_settle(store_of(store), &error), &error);
}

static jlongArray store_stats(JNIEnv *env, jclass native, jlong store)
{
    (void)native;
    sill_store_stats stats = SILL_STORE_STATS_INIT;
    sill_error error;
    if (!succeeded(env, sill_store_get_stats(store_of(store), &stats, &error), &error)) {
        return NULL;
    }
    const uint64_t numbers[] = {stats.memory_bytes, stats.disk_bytes,    stats.files,
                                stats.spills,       stats.spilled_bytes, stats.merges,
                                stats.merged_bytes};
    return longs_of(env, numbers, COUNT_OF(numbers));
}

static jlong store_generation(JNIEnv *env, jclass native, jlong store)
{
    (void)env, (void)native;
    return (jlong)sill_store_generation(store_of(store));
}

static jlong view_open(JNIEnv *env, jclass native, jlong store)
{
    (void)native;
    sill_view *view = NULL;
    sill_error error;
    return succeeded(env, sill_view_open(store_of(store), &view, &error), &error) ? handle_of(view)
                                                                                  : 0;
}

static void view_close(JNIEnv *env, jclass native, jlong view)
{
    (void)env, (void)native;
    sill_view_close(pointer_of(view));
}

static jlong view_table(JNIEnv *env, jclass native, jlong view, jbyteArray name)
{
    (void)native;
    jbyte *text = (*env)->GetByteArrayElements(env, name, NULL);
    if (text == NULL) {
        return 0;
    }
    sill_table *table = NULL;
    sill_error error;
    const sill_status status = sill_view_open_table(pointer_of(view), (char *)text, &table, &error);
    (*env)->ReleaseByteArrayElements(env, name, text, JNI_ABORT);
    return status != SILL_MISSING && succeeded(env, status, &error) ? handle_of(table) : 0;
}

static jlong table_open(JNIEnv *env, jclass native, jlong store, jbyteArray name, jint rule,
                        jint flags, jlong bucket_span)
{
    (void)native;
    jbyte *text = (*env)->GetByteArrayElements(env, name, NULL);
    if (text == NULL) {
        return 0;
    }
    sill_table_options options = SILL_TABLE_OPTIONS_INIT;
    options.rule = (uint32_t)rule;
    options.flags = (uint32_t)flags;
    options.bucket_span = bucket_span;
    sill_table *table = NULL;
    sill_error error;
    const sill_status status =
        sill_table_open(store_of(store), (char *)text, &options, &table, &error);
    (*env)->ReleaseByteArrayElements(env, name, text, JNI_ABORT);
    return succeeded(env, status, &error) ? handle_of(table) : 0;
}

static jbyteArray table_metadata(JNIEnv *env, jclass native, jlong table)
{
    (void)native;
    sill_buffer metadata = {NULL, 0, 0};
    sill_error error;
    jbyteArray array =
        succeeded(env, sill_table_get_metadata(pointer_of(table), &metadata, &error), &error)
            ? array_of(env, (sill_bytes){metadata.data, metadata.size})
            : NULL;
    sill_buffer_free(&metadata);
    return array;
}

static void table_set_metadata(JNIEnv *env, jclass native, jlong table, jbyteArray metadata)
{
    (void)native;
    const size_t size = (size_t)(*env)->GetArrayLength(env, metadata);
    jbyte *bytes = (*env)->GetByteArrayElements(env, metadata, NULL);
    if (bytes != NULL) {
        sill_error error;
        const sill_status status =
            sill_table_set_metadata(pointer_of(table), (sill_bytes){bytes, size}, &error);
        (*env)->ReleaseByteArrayElements(env, metadata, bytes, JNI_ABORT);
        (void)succeeded(env, status, &error);
    }
}

static void table_hint_time(JNIEnv *env, jclass native, jlong table, jlong time)
{
    (void)native;
    sill_error error;
    (void)succeeded(env, sill_table_hint_time(pointer_of(table), time, &error), &error);
}

static void table_purge(JNIEnv *env, jclass native, jlong table, jlong horizon)
{
    (void)native;
    sill_error error;
    (void)succeeded(env, sill_table_purge(pointer_of(table), horizon, &error), &error);
}

static jlongArray table_find_bucket(JNIEnv *env, jclass native, jlong table, jlong time)
{
    (void)native;
    sill_bucket_info info = SILL_BUCKET_INFO_INIT;
    sill_error error;
    const sill_status status = sill_table_find_bucket(pointer_of(table), time, &info, &error);
    if (!succeeded(env, status, &error) || status == SILL_NOT_FOUND) {
        return NULL;
    }
    const uint64_t numbers[] = {(uint64_t)info.time_first, (uint64_t)info.time_last, info.records};
    return longs_of(env, numbers, COUNT_OF(numbers));
}

jint register_store_calls(JNIEnv *env, jclass native)
{
    static const JNINativeMethod methods[] = {
        NATIVE_METHOD("poolOpen", "(JJI)J", pool_open),
        NATIVE_METHOD("poolClose", "(J)V", pool_close),
        NATIVE_METHOD("poolStats", "(J)[J", pool_stats),
        NATIVE_METHOD("storeOpen", "(J[BIII)J", store_open),
        NATIVE_METHOD("storeClose", "(J)V", store_close),
        NATIVE_METHOD("storeSpill", "(J)V", store_spill),
        NATIVE_METHOD("storeSettle", "(J)V", store_settle),
        NATIVE_METHOD("storeStats", "(J)[J", store_stats),
        NATIVE_METHOD("storeGeneration", "(J)J", store_generation),
        NATIVE_METHOD("viewOpen", "(J)J", view_open),
        NATIVE_METHOD("viewClose", "(J)V", view_close),
        NATIVE_METHOD("viewTable", "(J[B)J", view_table),
        NATIVE_METHOD("tableOpen", "(J[BIIJ)J", table_open),
        NATIVE_METHOD("tableMetadata", "(J)[B", table_metadata),
        NATIVE_METHOD("tableSetMetadata", "(J[B)V", table_set_metadata),
        NATIVE_METHOD("tableHintTime", "(JJ)V", table_hint_time),
        NATIVE_METHOD("tablePurge", "(JJ)V", table_purge),
        NATIVE_METHOD("tableFindBucket", "(JJ)[J", table_find_bucket),
    };
    return (*env)->RegisterNatives(env, native, methods, COUNT_OF(methods));
}
