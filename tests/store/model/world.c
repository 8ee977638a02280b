#include "store/model/world.h"

const char *const table_names[TABLES] = {"a value", "b list", "c concatenation",
                                         "d concatenation on one thread", "e composition"};

struct snapshot snapshot_copy(const struct snapshot *snapshot)
{
    struct snapshot copy;
    for (size_t i = 0; i < TABLES; i++) {
        copy.tables[i] = reference_copy(&snapshot->tables[i]);
    }
    return copy;
}

void snapshot_free(struct snapshot *snapshot)
{
    for (size_t i = 0; i < TABLES; i++) {
        reference_free(&snapshot->tables[i]);
    }
}

sill_table *bind_table(sill_store *store, size_t index, const struct reference *reference)
{
    sill_table *as_it_is = NULL;
    OK(sill_table_open(store, table_names[index], NULL, &as_it_is, &test_error));
    sill_table *table = NULL;
    OK(sill_table_open(store, table_names[index], &reference->options, &table, &test_error));
    REQUIRE(table == as_it_is, "%s has two handles", table_names[index]);
    return table;
}

void snapshot_compare(const struct snapshot *snapshot, sill_store *store)
{
    size_t listed = 0;
    sill_table *table = NULL;
    for (size_t i = 0; i < TABLES; i++) {
        if (snapshot->tables[i].birth == 0) {
            EXPECT(SILL_MISSING, sill_table_open(store, table_names[i], NULL, &table, &test_error));
            continue;
        }
        OK(sill_store_table_at(store, listed++, &table, &test_error));
        sill_table_info info = SILL_TABLE_INFO_INIT;
        OK(sill_table_get_info(table, &info, &test_error));
        REQUIRE(strcmp(info.name, table_names[i]) == 0, "the store lists %s, not %s", info.name,
                table_names[i]);
        compare_whole(table, &snapshot->tables[i]);
    }
    EXPECT(SILL_NOT_FOUND, sill_store_table_at(store, listed, &table, &test_error));
}

void world_ensure_table(struct world *world)
{
    struct reference *reference = chosen_reference(world);
    if (reference->birth != 0) {
        return;
    }
    reference->birth = ++world->births;
    reference->options = random_table_options(&world->generator, world->chosen);
    reference->horizon = INT64_MIN;
    const char *name = table_names[world->chosen];
    sill_table *table = NULL;
    OK(sill_table_open(world->fixture.store, name, &reference->options, &table, &test_error));
    REQUIRE(chosen_table(world) == NULL || chosen_table(world) == table, "%s has two handles",
            name);
    world->handles[world->chosen] = table;
}

void world_open(struct world *world, uint64_t seed, sill_pool *pool)
{
    *world = (struct world){
        .generator = generator_new(seed),
        .fixture = {.directory = test_directory(), .pool = pool},
        .current_id = -1,
    };
    sill_store_options options = SILL_STORE_OPTIONS_INIT;
    options.group_count = world->generator.group_count;
    OK(sill_store_open(pool, world->fixture.directory, &options, &world->fixture.store,
                       &test_error));
    for (size_t i = 0; i < TABLES; i++) {
        world->chosen = i;
        world_ensure_table(world);
    }
}

void world_close_store(struct world *world)
{
    sill_store_close(world->fixture.store);
    world->fixture.store = NULL;
    memset(world->handles, 0, sizeof world->handles);
    for (size_t i = 0; i < VIEWS; i++) {
        world->views[i].view = NULL;
        snapshot_free(&world->views[i].state);
    }
    while (world->begun_count > 0) {
        snapshot_free(&world->begun[--world->begun_count].state);
    }
}

void world_return_to(struct world *world, const struct snapshot *state)
{
    snapshot_free(&world->live);
    world->live = snapshot_copy(state);
    for (size_t i = 0; i < TABLES; i++) {
        const struct reference *reference = &world->live.tables[i];
        if (reference->birth != 0 && world->handles[i] == NULL) {
            world->handles[i] = bind_table(world->fixture.store, i, reference);
        } else if (reference->birth == 0 && world->handles[i] != NULL) {
            EXPECT(SILL_GONE, sill_table_purge(world->handles[i], 0, &test_error));
        }
    }
    snapshot_compare(&world->live, world->fixture.store);
}

void world_close(struct world *world)
{
    world_close_store(world);
    sill_pool_close(world->fixture.pool);
    for (size_t i = 0; i < world->kept_count; i++) {
        snapshot_free(&world->kept[i].state);
    }
    for (size_t table = 0; table < TABLES; table++) {
        for (size_t i = 0; i < CURSORS; i++) {
            sill_buffer_free(&world->scans[table][i].cursor.bookmark);
        }
    }
    snapshot_free(&world->live);
    reference_free_pieces();
    generator_free(&world->generator);
}
