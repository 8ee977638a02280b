#include "crashtest_model.h"

#include "common/fingerprint.h"

enum {
    ITEM_SIZE_MAX = 4096,
    NOISE_SIZE = 64 * 1024,
};

static size_t combine(void *context, void *value, size_t size, size_t capacity, sill_bytes later)
{
    (void)context;
    (void)capacity;
    struct partial first;
    struct partial second;
    memcpy(&first, value, sizeof first);
    memcpy(&second, later.data, sizeof second);
    first = (struct partial){first.factor * second.factor, hasher_extend(first.hasher, second)};
    memcpy(value, &first, sizeof first);
    return size;
}

static const sill_combiner combiner = {
    sizeof combiner, SILL_COMBINER_THREAD_SAFE, "hasher", combine, NULL, sizeof(struct partial)};

#define OPTIONS(...)                                           \
    {                                                          \
        .struct_size = sizeof(sill_table_options), __VA_ARGS__ \
    }

const struct model_table model_tables[MODEL_TABLES] = {
    {"values", OPTIONS(.flags = SILL_TABLE_COUNTED)},
    {"timers", OPTIONS(.flags = SILL_TABLE_TIME_MAJOR, .bucket_span = 2)},
    {"lists", OPTIONS(.rule = SILL_RULE_APPEND, .bucket_span = 3)},
    {"folds", OPTIONS(.rule = SILL_RULE_COMBINE, .bucket_span = 4, .combiner = &combiner)},
};

const char *const step_names[STEP_KINDS] = {"open",   "write",  "delete", "purge",
                                            "spill",  "settle", "begin",  "finish",
                                            "cancel", "commit", "restore"};

struct partial partial_of(sill_bytes item)
{
    const struct slice bytes = {item.data, item.size};
    return (struct partial){UINT64_C(0x100000001b3), fingerprint_of(bytes).hash};
}

static sill_bytes random_item(uint64_t *random)
{
    static uint64_t noise[NOISE_SIZE / sizeof(uint64_t)];
    if (noise[0] == 0) {
        uint64_t fixed = 0;
        for (size_t i = 0; i < COUNT_OF(noise); i++) {
            noise[i] = random_next(&fixed);
        }
    }
    const uint64_t size_max = random_below(random, 2) == 0 ? ITEM_SIZE_MAX : 16;
    const char *start = (const char *)noise + random_below(random, NOISE_SIZE - ITEM_SIZE_MAX);
    return (sill_bytes){start, random_below(random, size_max)};
}

static void choose_writes(const struct model *model, uint64_t *random, struct step *step)
{
    static const sill_op_kind usual[] = {[SILL_RULE_REPLACE] = SILL_OP_PUT,
                                         [SILL_RULE_APPEND] = SILL_OP_APPEND,
                                         [SILL_RULE_COMBINE] = SILL_OP_MERGE};
    static const sill_op_kind rare[] = {SILL_OP_PUT, SILL_OP_DELETE};
    const int64_t horizon = model->live.tables[step->table].horizon;
    for (struct write *write = step->writes; write < step->writes + STEP_WRITES; write++) {
        const uint64_t kind = random_below(random, 8);
        write->kind =
            kind < COUNT_OF(rare) ? rare[kind] : usual[model_tables[step->table].options.rule];
        write->key = (uint8_t)random_below(random, MODEL_KEYS);
        write->time = horizon + (int64_t)random_below(random, MODEL_TIMES);
        write->item = random_item(random);
    }
}

/* Where the kind that is drawn cannot be taken, it gives one that leads towards it. */
static enum step_kind choose_kind(const struct model *model, uint64_t *random)
{
    static const uint64_t percent[STEP_KINDS] = {
        [STEP_WRITE] = 56, [STEP_DELETE_RANGE] = 2, [STEP_PURGE] = 5,   [STEP_SPILL] = 1,
        [STEP_SETTLE] = 2, [STEP_BEGIN] = 13,       [STEP_FINISH] = 12, [STEP_CANCEL] = 1,
        [STEP_COMMIT] = 5, [STEP_RESTORE] = 3};
    enum step_kind kind = STEP_OPEN;
    for (uint64_t drawn = random_below(random, 100); drawn >= percent[kind]; kind++) {
        drawn -= percent[kind];
    }
    if (kind == STEP_BEGIN && model->begun_count == MODEL_BEGUN_MAX) {
        kind = STEP_FINISH;
    }
    if ((kind == STEP_FINISH || kind == STEP_CANCEL) && model->begun_count == 0) {
        return STEP_BEGIN;
    }
    if ((kind == STEP_COMMIT || kind == STEP_RESTORE) && model->kept_count == 0) {
        return STEP_WRITE;
    }
    const bool is_full =
        model->kept_count == MODEL_KEPT_MAX && !model->kept[MODEL_KEPT_MAX - 1].is_abandoned;
    return kind == STEP_FINISH && is_full ? STEP_COMMIT : kind;
}

static int64_t next_id(const struct model *model)
{
    const int64_t latest = model->begun_count > 0 ? model->begun[model->begun_count - 1].id : 0;
    return (latest > model->current_id ? latest : model->current_id) + 1;
}

void model_choose(const struct model *model, uint64_t *random, struct step *step)
{
    /* One draw for each step, so that a seed gives much the same steps from any state. */
    step->mark = random_next(random);
    uint64_t own = step->mark;
    step->kind = choose_kind(model, &own);
    step->table = random_below(&own, MODEL_TABLES);
    switch (step->kind) {
    case STEP_WRITE:
        choose_writes(model, &own, step);
        break;
    case STEP_DELETE_RANGE:
    case STEP_PURGE:
        step->number = model->live.tables[step->table].horizon + (int64_t)random_below(&own, 4);
        break;
    case STEP_BEGIN:
        step->begun = model->begun_count;
        step->number = next_id(model);
        break;
    case STEP_FINISH:
    case STEP_CANCEL:
        step->begun = random_below(&own, model->begun_count);
        break;
    case STEP_COMMIT:
    case STEP_RESTORE:
        step->number = model->kept[random_below(&own, model->kept_count)].id;
        break;
    default:
        break;
    }
}

static void take_write(struct table_image *table, const struct write *write)
{
    uint64_t *hasher = &table->hashers[write->time % MODEL_TIMES][write->key];
    if (write->kind == SILL_OP_PUT || write->kind == SILL_OP_DELETE) {
        *hasher = 0;
    }
    if (write->kind != SILL_OP_DELETE) {
        *hasher = hasher_extend(*hasher, partial_of(write->item));
    }
}

static void delete_time(struct table_image *table, int64_t time)
{
    memset(table->hashers[time % MODEL_TIMES], 0, sizeof *table->hashers);
}

static void remove_image(struct image *images, size_t *count, size_t index)
{
    memmove(&images[index], &images[index + 1], (--*count - index) * sizeof *images);
}

static void keep(struct model *model, const struct image *image)
{
    for (size_t i = model->kept_count; i-- > 0;) {
        if (model->kept[i].is_abandoned) {
            remove_image(model->kept, &model->kept_count, i);
        }
    }
    size_t place = model->kept_count++;
    for (; place > 0 && model->kept[place - 1].id > image->id; place--) {
        model->kept[place] = model->kept[place - 1];
    }
    model->kept[place] = *image;
    model->current_id = image->id > model->current_id ? image->id : model->current_id;
}

static void commit(struct model *model, int64_t id)
{
    for (size_t i = model->kept_count; i-- > 0;) {
        if (model->kept[i].id < id && model->kept[i].id < model->current_id) {
            remove_image(model->kept, &model->kept_count, i);
        }
    }
}

static void return_to(struct model *model, int64_t id)
{
    model->current_id = id;
    model->begun_count = 0;
    model->live = (struct image){0};
    for (struct image *kept = model->kept; kept < model->kept + model->kept_count; kept++) {
        kept->is_abandoned = kept->id > id;
        if (kept->id == id) {
            model->live = *kept;
        }
    }
}

void model_reset(struct model *model)
{
    model->kept_count = 0;
    return_to(model, SILL_CHECKPOINT_CURRENT);
}

void model_take(struct model *model, const struct step *step)
{
    struct table_image *table = &model->live.tables[step->table];
    switch (step->kind) {
    case STEP_WRITE:
        for (size_t i = 0; i < STEP_WRITES; i++) {
            take_write(table, &step->writes[i]);
        }
        break;
    case STEP_DELETE_RANGE:
        delete_time(table, step->number);
        break;
    case STEP_PURGE:
        while (table->horizon < step->number) {
            delete_time(table, table->horizon++);
        }
        break;
    case STEP_BEGIN:
        model->live.id = step->number;
        model->live.mark = step->mark;
        model->begun[model->begun_count++] = model->live;
        break;
    case STEP_FINISH:
        keep(model, &model->begun[step->begun]);
        remove_image(model->begun, &model->begun_count, step->begun);
        break;
    case STEP_CANCEL:
        remove_image(model->begun, &model->begun_count, step->begun);
        break;
    case STEP_COMMIT:
        commit(model, step->number);
        break;
    case STEP_OPEN:
    case STEP_RESTORE:
        return_to(model, step->kind == STEP_OPEN ? model->current_id : step->number);
        break;
    default:
        break;
    }
}
