/* The three peers as adapters: each gives a workload's Store its database, its cache, or both. */
#include "sessions.hh"

extern "C" {
#include "peers.h"
}

#include <rocksdb/version.h>

namespace
{

enum class Kind {
    PLAIN,
    CACHED,
    BARE,
    FOR_RESTORES,
};

RocksSettings settings_of(Kind kind, const workload &workload)
{
    if (kind == Kind::FOR_RESTORES) {
        return rocksdb_settings_for_restores(workload);
    }
    return kind == Kind::PLAIN ? rocksdb_settings(workload) : cached_rocksdb_settings(workload);
}

std::unique_ptr<Store> make_store(const Setup &setup)
{
    switch (setup.workload.access) {
    case ACCESS_SUM:
        return setup.cache_bytes == 0 ? make_plain_sums(setup) : make_cached_sums(setup);
    case ACCESS_APPEND:
        return make_lists(setup);
    case ACCESS_GET_PUT:
        return make_oversized(setup);
    case ACCESS_JOIN:
        return make_join(setup);
    case ACCESS_HISTORY:
        return make_history(setup);
    case ACCESS_SESSIONS:
        return std::make_unique<Sessions>(setup);
    case ACCESS_TIMERS:
        return make_timers(setup);
    }
    bench_fail("the peers do not know the access of %s", setup.workload.name);
}

struct Peer {
    Peer(Kind kind, const workload &workload, const char *directory)
        : settings(settings_of(kind, workload)),
          database(kind == Kind::BARE ? nullptr : std::make_unique<Database>(settings, directory)),
          store(make_store({workload, settings, database.get(),
                            kind == Kind::BARE ? SIZE_MAX : settings.cache_bytes}))
    {
    }

    const RocksSettings settings;
    const std::unique_ptr<Database> database;
    const std::unique_ptr<Store> store;
};

template <Kind kind> void *open_peer(const workload *workload, const char *directory)
{
    return new Peer(kind, *workload, directory);
}

Store &store_of(void *peer)
{
    return *static_cast<Peer *>(peer)->store;
}

Sessions &sessions_of(void *peer)
{
    return static_cast<Sessions &>(store_of(peer));
}

Database *database_of(void *peer)
{
    return static_cast<Peer *>(peer)->database.get();
}

const char *rocksdb_version()
{
    static const std::string version = rocksdb::GetRocksVersionAsString();
    return version.c_str();
}

const char *no_version()
{
    return "";
}

void begin_checkpoint(void *peer, int64_t /*id*/)
{
    if (database_of(peer) != nullptr) {
        store_of(peer).write_back();
    }
}

void finish_checkpoint(void *peer, int64_t id)
{
    if (database_of(peer) != nullptr) {
        database_of(peer)->checkpoint(id);
    }
}

void drain(void *peer)
{
    if (database_of(peer) != nullptr) {
        database_of(peer)->drain();
    }
}

/* clang-format off */
constexpr session_calls peer_session_calls = {
    .load = [](void *peer, auto... rest) { sessions_of(peer).records.get(rest...); },
    .save = [](void *peer, auto... rest) { sessions_of(peer).records.put(rest...); },
    .append = [](void *peer, auto... rest) { sessions_of(peer).append(rest...); },
    .take = [](void *peer, auto... rest) { sessions_of(peer).take(rest...); },
    .schedule = [](void *peer, auto... rest) { sessions_of(peer).alarms.schedule(rest...); },
    .due = [](void *peer, auto... rest) { return sessions_of(peer).alarms.due(rest...); },
};

template <Kind kind> constexpr adapter make_adapter(const char *name) noexcept
{
    return {
        .name = name,
        .version = kind == Kind::BARE ? no_version : rocksdb_version,
        .open = open_peer<kind>,
        .write = [](void *peer, auto *batch) { store_of(peer).write(*batch); },
        .read = [](void *peer, auto *batch, auto *out) { store_of(peer).read(*batch, out); },
        .probe = [](void *peer, auto *batch, auto *out) { store_of(peer).probe(*batch, out); },
        .fetch = [](void *peer, auto *batch, auto *out) { store_of(peer).fetch(*batch, out); },
        .browse = [](void *peer, auto *batch, auto *out) { store_of(peer).browse(*batch, out); },
        .scan = [](void *peer, int64_t window, sink *out) { store_of(peer).scan(window, out); },
        .pop = [](void *peer, int64_t time, sink *out) { store_of(peer).pop(time, out); },
        .purge = [](void *peer, int64_t window) { store_of(peer).purge(window); },
        .sessions = &peer_session_calls,
        .begin_checkpoint = begin_checkpoint,
        .finish_checkpoint = finish_checkpoint,
        .drain = drain,
        .close = [](void *peer) { delete static_cast<Peer *>(peer); },
    };
}
/* clang-format on */

} // namespace

const adapter adapter_rocksdb = make_adapter<Kind::PLAIN>("rocksdb");
const adapter adapter_rocksdb_cached = make_adapter<Kind::CACHED>("rocksdb-cached");
const adapter adapter_bare = make_adapter<Kind::BARE>("bare");
const adapter adapter_rocksdb_for_restores = make_adapter<Kind::FOR_RESTORES>("rocksdb");
