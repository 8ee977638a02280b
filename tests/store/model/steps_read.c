/* Steps that read the live state or a view of it. */
#include "store/model/steps.h"

enum {
    PAGES_MAX = 12,
    REQUESTS_MAX = 100
};

static void read_one_entry(struct generator *generator, sill_table *table,
                           const struct reference *reference)
{
    const sill_address address = random_address(generator, reference);
    if (reference->options.rule != SILL_RULE_APPEND) {
        compare_get(table, reference, &address);
        return;
    }
    const struct entry *entry = reference_find(reference, &address);
    const uint64_t first_item = random_below(generator, entry != NULL ? entry->last->index + 3 : 2);
    compare_list(table, reference, &address, first_item, random_rows_max(generator));
}

/* Chance alone would seldom pick it from among the short ones. */
static void read_longest_list(struct generator *generator, sill_table *table,
                              const struct reference *reference)
{
    const struct entry *longest = &reference->entries[0];
    for (size_t i = 1; i < reference->count; i++) {
        if (reference->entries[i].last->index > longest->last->index) {
            longest = &reference->entries[i];
        }
    }
    const uint64_t first_item = random_below(generator, longest->last->index + 1);
    compare_list(table, reference, &longest->address, first_item, random_rows_max(generator));
}

static void read_many_lists(struct generator *generator, sill_table *table,
                            const struct reference *reference)
{
    sill_list_request requests[REQUESTS_MAX];
    const size_t count = random_below(generator, one_in(generator, 4) ? REQUESTS_MAX : 6);
    for (size_t i = 0; i < count; i++) {
        requests[i] = (sill_list_request){.address = random_address(generator, reference),
                                          .next_item = one_in(generator, 4) ? i % 5 : 0};
    }
    compare_lists(table, reference, requests, count, random_rows_max(generator), PAGES_MAX);
}

static void read_in_every_way(struct generator *generator, sill_table *table,
                              const struct reference *reference)
{
    read_one_entry(generator, table, reference);

    struct cursor cursor = {.scan = random_scan(generator, reference)};
    (void)compare_scan(table, reference, &cursor, PAGES_MAX);
    sill_buffer_free(&cursor.bookmark);

    if (reference->options.rule == SILL_RULE_APPEND) {
        read_many_lists(generator, table, reference);
        if (reference->count > 0) {
            read_longest_list(generator, table, reference);
        }
    } else if ((reference->options.flags & SILL_TABLE_TIME_MAJOR) != 0) {
        const uint32_t rows_max = random_rows_max(generator);
        compare_earliest(table, reference, random_time(generator, reference),
                         rows_max != 0 ? rows_max : 3);
    }
    compare_description(table, reference);
}

void step_read(struct world *world)
{
    read_in_every_way(&world->generator, chosen_table(world), chosen_reference(world));
}

/* Between two of these anything may happen, a restore or a reopening too. */
void step_resume_scan(struct world *world)
{
    const struct reference *reference = chosen_reference(world);
    struct paused_scan *paused =
        &world->scans[world->chosen][random_below(&world->generator, CURSORS)];
    if (paused->table_birth != reference->birth) {
        sill_buffer_free(&paused->cursor.bookmark);
        paused->table_birth = reference->birth;
        paused->cursor = (struct cursor){.scan = random_scan(&world->generator, reference)};
    }
    const size_t pages = 1 + random_below(&world->generator, 3);
    if (!compare_scan(chosen_table(world), reference, &paused->cursor, pages) ||
        one_in(&world->generator, 10)) {
        paused->table_birth = 0;
    }
}

void step_read_raw(struct world *world)
{
    const struct reference *reference = chosen_reference(world);
    if (reference->options.rule != SILL_RULE_COMBINE) {
        return;
    }
    sill_table *table = chosen_table(world);
    sill_table_release(table);
    if (one_in(&world->generator, 2)) {
        step_spill(world);
        step_settle(world);
    }
    compare_raw(table, reference);
    const sill_op merge = random_addition(&world->generator, reference);
    EXPECT(SILL_INVALID,
           sill_table_merge(table, &(sill_address){.time = INT64_MAX}, merge.value, &test_error));
    (void)bind_table(world->fixture.store, world->chosen, reference);
}

void step_read_everything(struct world *world)
{
    snapshot_compare(&world->live, world->fixture.store);
}

/* NULL if the view rightly has no such table. */
static sill_table *table_of_view(const struct frozen *frozen, size_t index)
{
    sill_table *table = NULL;
    const bool exists = frozen->state.tables[index].birth != 0;
    EXPECT(exists ? SILL_OK : SILL_MISSING,
           sill_view_open_table(frozen->view, table_names[index], &table, &test_error));
    return exists ? table : NULL;
}

void step_toggle_view(struct world *world)
{
    struct frozen *frozen = &world->views[random_below(&world->generator, VIEWS)];
    if (frozen->view == NULL) {
        OK(sill_view_open(world->fixture.store, &frozen->view, &test_error));
        frozen->state = snapshot_copy(&world->live);
        return;
    }
    for (size_t i = 0; i < TABLES; i++) {
        sill_table *table = table_of_view(frozen, i);
        if (table != NULL) {
            compare_whole(table, &frozen->state.tables[i]);
        }
    }
    sill_view_close(frozen->view);
    frozen->view = NULL;
    snapshot_free(&frozen->state);
}

void step_read_view(struct world *world)
{
    const struct frozen *frozen = &world->views[random_below(&world->generator, VIEWS)];
    sill_table *table = frozen->view != NULL ? table_of_view(frozen, world->chosen) : NULL;
    if (table != NULL) {
        read_in_every_way(&world->generator, table, &frozen->state.tables[world->chosen]);
        EXPECT(SILL_READ_ONLY, sill_table_delete(table, &(sill_address){0}, &test_error));
    }
}
