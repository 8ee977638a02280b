#include "base/array.h"

bool array_grow(struct heap *heap, void *array, size_t *capacity, size_t count, size_t item_size)
{
    const size_t new_capacity = size_max(count, *capacity + *capacity / 2);
    if (new_capacity > SIZE_MAX / 2 / item_size) {
        return false;
    }
    void *grown = heap_alloc(heap, new_capacity * item_size);
    if (grown == NULL) {
        return false;
    }
    void *old = NULL;
    memcpy(&old, array, sizeof old);
    if (old != NULL) {
        memcpy(grown, old, *capacity * item_size);
        heap_free(heap, old, *capacity * item_size);
    }
    memcpy(array, &grown, sizeof grown);
    *capacity = new_capacity;
    return true;
}
