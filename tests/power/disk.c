#include "power/disk.h"

static int add_node(struct disk *disk, bool is_directory, int parent)
{
    PUSH(disk->nodes, disk->count, (struct node){.is_directory = is_directory, .parent = parent});
    return (int)disk->count - 1;
}

static void add_change(struct disk *disk, int node, struct change change)
{
    PUSH(disk->nodes[node].changes, disk->nodes[node].count, change);
}

struct disk disk_empty(void)
{
    struct disk disk = {0};
    add_node(&disk, true, NO_NODE);
    return disk;
}

struct disk disk_copy(const struct disk *disk)
{
    struct disk copy = {0};
    for (size_t i = 0; i < disk->count; i++) {
        const struct node *node = &disk->nodes[i];
        const int added = add_node(&copy, node->is_directory, node->parent);
        for (size_t change = 0; change < node->count; change++) {
            add_change(&copy, added, node->changes[change]);
        }
    }
    return copy;
}

void disk_free(struct disk *disk)
{
    for (size_t i = 0; i < disk->count; i++) {
        free(disk->nodes[i].changes);
    }
    free(disk->nodes);
}

static bool is_named(const char *name, const char *part, size_t size)
{
    return name != NULL && strlen(name) == size && memcmp(name, part, size) == 0;
}

static int find_child(const struct node *directory, const char *part, size_t size)
{
    for (size_t i = directory->count; i-- > 0;) {
        const struct change *change = &directory->changes[i];
        if (is_named(change->name, part, size)) {
            return change->node;
        }
        if (is_named(change->old_name, part, size)) {
            break;
        }
    }
    return NO_NODE;
}

/* Follows `path`, in which a slash leads each part, as far as `end`. */
static int walk(const struct disk *disk, const char *path, const char *end)
{
    int node = ROOT_NODE;
    for (const char *part = path + 1; part < end; part += strcspn(part, "/") + 1) {
        const size_t size = strcspn(part, "/");
        node = is_named("..", part, size) ? disk->nodes[node].parent
                                          : find_child(&disk->nodes[node], part, size);
        REQUIRE(node != NO_NODE, "%s was made by a call that is not recorded", path);
    }
    return node;
}

static int node_at(const struct disk *disk, const char *path)
{
    return walk(disk, path, path + strlen(path));
}

static int parent_of(const struct disk *disk, const char *path)
{
    return walk(disk, path, strrchr(path, '/'));
}

static const char *name_in(const char *path)
{
    return strrchr(path, '/') + 1;
}

static void set_name(struct disk *disk, const char *path, int node, const char *old_name)
{
    add_change(
        disk, parent_of(disk, path),
        (struct change){CHANGE_NAME, .name = name_in(path), .old_name = old_name, .node = node});
}

/* File systems with a journal stop after a failure to write it, so only data is ever abandoned. */
static void sync_node(struct node *node, bool succeeded)
{
    for (size_t i = 0; i < node->count; i++) {
        struct change *change = &node->changes[i];
        if (change->fate == FATE_PENDING && succeeded) {
            change->fate = FATE_SETTLED;
        } else if (change->fate == FATE_PENDING && change->kind == CHANGE_WRITE) {
            change->fate = FATE_ABANDONED;
        }
    }
}

void disk_apply(struct disk *disk, const struct operation *operation)
{
    const char *path = operation->path;
    int *open_node = &disk->open_nodes[operation->descriptor];
    switch (operation->kind) {
    case OPERATION_OPEN:
        *open_node = node_at(disk, path);
        break;
    case OPERATION_CREATE:
        *open_node = add_node(disk, false, NO_NODE);
        set_name(disk, path, *open_node, NULL);
        break;
    case OPERATION_WRITE:
    case OPERATION_WRITE_SYNCED:
        add_change(disk, *open_node,
                   (struct change){CHANGE_WRITE,
                                   operation->kind == OPERATION_WRITE ? FATE_PENDING : FATE_SETTLED,
                                   operation->offset, .bytes = operation->bytes});
        break;
    case OPERATION_RESIZE:
        add_change(disk, *open_node, (struct change){CHANGE_RESIZE, .offset = operation->offset});
        break;
    case OPERATION_SYNC:
    case OPERATION_SYNC_FAILED:
        sync_node(&disk->nodes[*open_node], operation->kind == OPERATION_SYNC);
        break;
    case OPERATION_SYNC_ALL:
        for (size_t i = 0; i < disk->count; i++) {
            sync_node(&disk->nodes[i], true);
        }
        break;
    case OPERATION_MKDIR:
        set_name(disk, path, add_node(disk, true, parent_of(disk, path)), NULL);
        break;
    case OPERATION_LINK:
        set_name(disk, path, node_at(disk, operation->old_path), NULL);
        break;
    case OPERATION_RENAME:
        REQUIRE(parent_of(disk, operation->old_path) == parent_of(disk, path),
                "the model has no renames between directories");
        set_name(disk, path, node_at(disk, operation->old_path), name_in(operation->old_path));
        break;
    case OPERATION_UNLINK:
        set_name(disk, path, NO_NODE, NULL);
        break;
    case OPERATION_PROMISE:
        break;
    }
}
