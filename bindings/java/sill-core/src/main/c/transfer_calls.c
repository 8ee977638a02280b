/* Listing a checkpoint's files, and making a store from such files. */
#include <stdlib.h>

#include "bridge.h"

static jlong checkpoint_export(JNIEnv *env, jclass native, jlong checkpoint)
{
    (void)native;
    sill_export *export = NULL;
    sill_error error;
    const sill_status status = sill_checkpoint_export(pointer_of(checkpoint), &export, &error);
    return succeeded(env, status, &error) ? handle_of(export) : 0;
}

static jlong export_open(JNIEnv *env, jclass native, jlong store, jlong id)
{
    (void)native;
    sill_export *export = NULL;
    sill_error error;
    const sill_status status = sill_export_open(store_of(store), id, 0, &export, &error);
    return succeeded(env, status, &error) ? handle_of(export) : 0;
}

static jbyteArray export_manifest(JNIEnv *env, jclass native, jlong export)
{
    (void)native;
    return array_of(env, sill_export_manifest(pointer_of(export)));
}

static jbyteArray export_file(JNIEnv *env, jclass native, jlong export, jint index)
{
    (void)native;
    sill_file_info info = SILL_FILE_INFO_INIT;
    sill_error error;
    const sill_status status =
        sill_export_file_at(pointer_of(export), (size_t)index, &info, &error);
    return succeeded(env, status, &error) && status == SILL_OK
               ? array_of(env, (sill_bytes){info.name, strlen(info.name)})
               : NULL;
}

static void export_close(JNIEnv *env, jclass native, jlong export)
{
    (void)env, (void)native;
    sill_export_close(pointer_of(export));
}

static sill_groups read_groups(struct reader *reader)
{
    const uint32_t first = read_u32(reader);
    return (sill_groups){first, read_u32(reader)};
}

/* The request: the directory and its groups, then each source's directory, groups and manifest.
 * Only NativePool.importStore() can reach its bytes, so they are well formed. */
static void import(JNIEnv *env, jclass native, jlong pool, jlong request, jint size, jint count)
{
    (void)native;
    struct reader reader = {pointer_of(request), (size_t)size, false};
    const char *directory = read_sized(&reader).data;
    sill_import_options options = SILL_IMPORT_OPTIONS_INIT;
    options.flags = SILL_IMPORT_ALLOW_GAPS | SILL_IMPORT_VERIFY;
    options.groups = read_groups(&reader);
    sill_error error;
    sill_source *sources = calloc((size_t)count + 1, sizeof *sources);
    if (sources == NULL) {
        (void)succeeded(env, fail(&error, SILL_NO_MEMORY, "out of memory"), &error);
        return;
    }
    for (jint i = 0; i < count; i++) {
        sources[i] = (sill_source)SILL_SOURCE_INIT;
        sources[i].directory = read_sized(&reader).data;
        sources[i].groups = read_groups(&reader);
        sources[i].manifest = read_sized(&reader);
    }
    const sill_status status =
        sill_import(pointer_of(pool), directory, sources, (size_t)count, &options, NULL, &error);
    free(sources);
    (void)succeeded(env, status, &error);
}

jint register_transfer_calls(JNIEnv *env, jclass native)
{
    static const JNINativeMethod methods[] = {
        NATIVE_METHOD("checkpointExport", "(J)J", checkpoint_export),
        NATIVE_METHOD("exportOpen", "(JJ)J", export_open),
        NATIVE_METHOD("exportManifest", "(J)[B", export_manifest),
        NATIVE_METHOD("exportFile", "(JI)[B", export_file),
        NATIVE_METHOD("exportClose", "(J)V", export_close),
        NATIVE_METHOD("importStore", "(JJII)V", import),
    };
    return (*env)->RegisterNatives(env, native, methods, COUNT_OF(methods));
}
