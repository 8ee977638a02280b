#include "power/shelf.h"

static const struct saved *find(const struct shelf *shelf, const struct contents *contents)
{
    for (size_t i = 0; i < shelf->count; i++) {
        if (shelf->saved[i].contents == contents) {
            return &shelf->saved[i];
        }
    }
    return NULL;
}

const struct saved *shelf_current(const struct shelf *shelf)
{
    return find(shelf, shelf->current);
}

static uint64_t current_sequence(const struct shelf *shelf)
{
    const struct saved *current = shelf_current(shelf);
    return current != NULL ? current->sequence : 0;
}

uint64_t shelf_last_sequence(const struct shelf *shelf)
{
    return shelf->count > 0 ? shelf->saved[shelf->count - 1].sequence : 0;
}

bool shelf_equals(const struct shelf *left, const struct shelf *right)
{
    return left->kind == right->kind && left->count == right->count &&
           left->current == right->current &&
           memcmp(left->saved, right->saved, left->count * sizeof *left->saved) == 0;
}

struct shelf shelf_after_finish(struct shelf shelf, struct saved saved, bool keeps_forks)
{
    const uint64_t current = current_sequence(&shelf);
    while (!keeps_forks && shelf_last_sequence(&shelf) > current) {
        shelf.count--;
    }
    REQUIRE(shelf.count < SAVED_MAX, "the workload keeps too many checkpoints");
    size_t index = shelf.count++;
    for (; index > 0 && shelf.saved[index - 1].sequence > saved.sequence; index--) {
        shelf.saved[index] = shelf.saved[index - 1];
    }
    shelf.saved[index] = saved;
    shelf.current = saved.sequence > current ? saved.contents : shelf.current;
    return shelf;
}

struct shelf shelf_after_commit(struct shelf shelf, int64_t id)
{
    const uint64_t current = current_sequence(&shelf);
    int64_t oldest_id = -1;
    for (size_t i = 0; i < shelf.count && shelf.saved[i].sequence <= current; i++) {
        oldest_id = shelf.saved[i].id <= id ? shelf.saved[i].id : oldest_id;
    }
    uint32_t count = 0;
    for (size_t i = 0; i < shelf.count; i++) {
        if (shelf.saved[i].id >= oldest_id || shelf.saved[i].sequence == current) {
            shelf.saved[count++] = shelf.saved[i];
        }
    }
    shelf.count = count;
    return shelf;
}

struct shelf shelf_after_transfer(struct shelf shelf, sill_groups groups, struct saved saved)
{
    if (find(&shelf, saved.contents) == NULL) {
        saved.sequence = shelf_last_sequence(&shelf) + 1;
        shelf = shelf_after_finish(shelf, saved, true);
    }
    shelf.kind = SHELF_STORE;
    shelf.groups = groups;
    shelf.current = saved.contents;
    return shelf;
}
