/* Steps that take checkpoints, drop them and go back to them. */
#include "store/model/steps.h"

static void compare_kept(struct world *world)
{
    sill_store *store = world->fixture.store;
    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    sill_buffer metadata = {0};
    for (size_t i = 0; i < world->kept_count; i++) {
        const struct saved *saved = &world->kept[i];
        OK(sill_store_checkpoint_at(store, i, &info, &test_error));
        REQUIRE(info.id == saved->id && info.token == saved->token,
                "kept checkpoint %zu is %" PRId64 ", not %" PRId64 " or not with its token", i,
                info.id, saved->id);
        REQUIRE((info.is_current != 0) == (saved->id == world->current_id),
                "checkpoint %" PRId64 " has is_current %u, and the current one is %" PRId64,
                saved->id, info.is_current, world->current_id);
        REQUIRE(info.exclusive_bytes <= info.disk_bytes, "more exclusive bytes than bytes");
        OK(sill_store_find_checkpoint(store, saved->id, 0, NULL, &metadata, &test_error));
        REQUIRE(bytes_equal(bytes_of(metadata), saved->metadata),
                "checkpoint %" PRId64 " has wrong metadata", saved->id);
    }
    EXPECT(SILL_NOT_FOUND, sill_store_checkpoint_at(store, world->kept_count, &info, &test_error));
    sill_buffer_free(&metadata);
}

static void forget_kept(struct world *world, size_t index)
{
    struct saved *saved = &world->kept[index];
    snapshot_free(&saved->state);
    memmove(saved, saved + 1, (--world->kept_count - index) * sizeof *saved);
}

static void commit(struct world *world, int64_t id)
{
    OK(sill_store_commit(world->fixture.store, id, &test_error));
    size_t at_or_below = 0;
    while (at_or_below < world->kept_count && world->kept[at_or_below].id <= id &&
           !world->kept[at_or_below].superseded) {
        at_or_below++;
    }
    for (size_t i = at_or_below > 0 ? at_or_below - 1 : 0; i-- > 0;) {
        if (world->kept[i].id != world->current_id) {
            forget_kept(world, i);
        }
    }
    for (size_t i = 0; i < TABLES; i++) {
        if ((world->live.tables[i].options.flags & SILL_TABLE_TIMED_BY_CHECKPOINT) != 0) {
            reference_purge(&world->live.tables[i], id);
        }
    }
    compare_kept(world);
}

void step_commit(struct world *world)
{
    const int64_t id = world->current_id + 2 - (int64_t)random_below(&world->generator, 12);
    commit(world, id > 0 ? id : 0);
}

void step_begin(struct world *world)
{
    if (world->begun_count == BEGUN_MAX) {
        step_finish(world);
    }
    int64_t highest_id = world->current_id;
    for (size_t i = 0; i < world->begun_count; i++) {
        highest_id = world->begun[i].id > highest_id ? world->begun[i].id : highest_id;
    }
    sill_store *store = world->fixture.store;
    struct saved saved = {.id = highest_id + 1 + (int64_t)random_below(&world->generator, 3)};
    saved.metadata = random_bytes(&world->generator);
    EXPECT(SILL_INVALID,
           sill_checkpoint_begin(store, highest_id, saved.metadata, &saved.handle, &test_error));
    OK(sill_checkpoint_begin(store, saved.id, saved.metadata, &saved.handle, &test_error));
    saved.state = snapshot_copy(&world->live);
    world->begun[world->begun_count++] = saved;
}

static struct saved take_any_begun(struct world *world)
{
    struct saved *place = &world->begun[random_below(&world->generator, world->begun_count)];
    const struct saved saved = *place;
    *place = world->begun[--world->begun_count];
    return saved;
}

static void keep(struct world *world, struct saved saved)
{
    for (size_t i = world->kept_count; i-- > 0;) {
        if (world->kept[i].superseded) {
            forget_kept(world, i);
        }
    }
    size_t place = world->kept_count++;
    for (; place > 0 && world->kept[place - 1].id > saved.id; place--) {
        world->kept[place] = world->kept[place - 1];
    }
    world->kept[place] = saved;
    world->current_id = saved.id > world->current_id ? saved.id : world->current_id;
}

void step_finish(struct world *world)
{
    if (world->begun_count == 0) {
        return;
    }
    if (world->kept_count == KEPT_MAX) {
        commit(world, world->kept[KEPT_MAX / 2].id);
    }
    struct saved saved = take_any_begun(world);
    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    OK(sill_checkpoint_finish(saved.handle, &info, &test_error));
    REQUIRE(info.id == saved.id && info.token != 0, "a wrong id or no token from a finish");
    saved.token = info.token;
    keep(world, saved);
    compare_kept(world);
}

void step_cancel(struct world *world)
{
    if (world->begun_count > 0) {
        struct saved saved = take_any_begun(world);
        sill_checkpoint_cancel(saved.handle);
        snapshot_free(&saved.state);
    }
}

/* Most often the current one, so that a run gets somewhere. */
static int64_t random_restore_target(struct world *world)
{
    if (world->kept_count == 0 || one_in(&world->generator, 2)) {
        return SILL_CHECKPOINT_CURRENT;
    }
    return world->kept[random_below(&world->generator, world->kept_count)].id;
}

static void return_to(struct world *world, int64_t id)
{
    static const struct snapshot empty;
    const struct snapshot *state = &empty;
    world->current_id = id == SILL_CHECKPOINT_CURRENT ? world->current_id : id;
    for (size_t i = 0; i < world->kept_count; i++) {
        struct saved *saved = &world->kept[i];
        saved->superseded = saved->id > world->current_id;
        state = saved->id == world->current_id ? &saved->state : state;
    }
    world_return_to(world, state);
    compare_kept(world);
}

void step_restore(struct world *world)
{
    sill_store *store = world->fixture.store;
    EXPECT(SILL_MISSING, sill_store_restore(store, INT64_MAX, 0, &test_error));
    const int64_t id = random_restore_target(world);
    restore(store, id);
    while (world->begun_count > 0 && one_in(&world->generator, 2)) {
        step_cancel(world);
    }
    while (world->begun_count > 0) {
        struct saved overtaken = take_any_begun(world);
        EXPECT(SILL_GONE, sill_checkpoint_finish(overtaken.handle, NULL, &test_error));
        snapshot_free(&overtaken.state);
    }
    return_to(world, id);
}

static sill_store *open_at(struct world *world, int64_t id, uint32_t flags)
{
    sill_store_options options = SILL_STORE_OPTIONS_INIT;
    options.flags = flags | (one_in(&world->generator, 3) ? SILL_STORE_VERIFY : 0);
    if (id != SILL_CHECKPOINT_CURRENT) {
        options.flags |= SILL_STORE_AT_CHECKPOINT;
        options.checkpoint_id = id;
    }
    sill_store *store = NULL;
    OK(sill_store_open(world->fixture.pool, world->fixture.directory, &options, &store,
                       &test_error));
    REQUIRE(store_stats(store).group_count == world->generator.group_count, "wrong group count");
    return store;
}

void step_reopen(struct world *world)
{
    const int64_t id = random_restore_target(world);
    world_close_store(world);
    world->fixture.store = open_at(world, id, SILL_STORE_MUST_EXIST);
    return_to(world, id);
}

/* A second opener checks a kept checkpoint without disturbing the run, first as a tool would. */
void step_inspect(struct world *world)
{
    if (world->kept_count == 0) {
        return;
    }
    const struct saved *saved = &world->kept[random_below(&world->generator, world->kept_count)];
    sill_store *reader = open_at(world, saved->id, SILL_STORE_READ_ONLY);
    for (size_t i = 0; i < TABLES; i++) {
        const struct reference *reference = &saved->state.tables[i];
        if (reference->options.rule == SILL_RULE_COMBINE) {
            sill_table *raw = NULL;
            OK(sill_table_open(reader, table_names[i], NULL, &raw, &test_error));
            compare_raw(raw, reference);
            (void)bind_table(reader, i, reference);
        }
    }
    snapshot_compare(&saved->state, reader);
    sill_store_close(reader);
}
