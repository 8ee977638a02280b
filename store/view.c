#include "store/view.h"

#include "sill/scan.h"
#include "store/snapshot.h"

struct sill_view {
    sill_store *store;
    struct list link;
    struct snapshot snapshot;
};

static void free_view(sill_view *view)
{
    list_remove(&view->link);
    snapshot_free(view->store, &view->snapshot);
    heap_free(view->store->heap, view, sizeof *view);
}

void views_free_all(sill_store *store)
{
    LIST_EACH (link, &store->views) {
        free_view(CONTAINER_OF(link, sill_view, link));
    }
}

sill_status sill_view_open(sill_store *store, sill_view **view, sill_error *error)
{
    REQUIRE_ARGUMENT(view, error);
    *view = NULL;
    REQUIRE_ARGUMENT(store, error);
    sill_view *made = heap_alloc(store->heap, sizeof *made);
    if (made == NULL) {
        return error_no_memory(error);
    }
    *made = (sill_view){.store = store};
    list_init(&made->link);
    store_lock(store);
    const sill_status status = snapshot_take(store, &made->snapshot, error);
    if (status == SILL_OK) {
        list_move_last(&store->views, &made->link);
        *view = made;
    } else {
        free_view(made);
    }
    store_unlock(store);
    return status;
}

sill_status sill_view_open_table(sill_view *view, const char *name, sill_table **table,
                                 sill_error *error)
{
    REQUIRE_ARGUMENT(table, error);
    *table = NULL;
    REQUIRE_ARGUMENT(view, error);
    REQUIRE_ARGUMENT(name, error);
    for (size_t i = 0; i < view->snapshot.count; i++) {
        if (strcmp(view->snapshot.tables[i].name, name) == 0) {
            *table = &view->snapshot.tables[i];
            return SILL_OK;
        }
    }
    return error_set(error, SILL_MISSING, "the view has no table \"%s\"", name);
}

void sill_view_close(sill_view *view)
{
    if (view != NULL) {
        sill_store *store = view->store;
        store_lock(store);
        free_view(view);
        store_unlock(store);
        file_set_reap(&store->files);
    }
}
