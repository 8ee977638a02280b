"""Lays out a Flink distribution with Sill's jar in lib/, and knows how to configure it."""

import json
import re
import shutil
import sys
import sysconfig
from pathlib import Path

Settings = dict[str, str | int | bool]

SCRIPTS = Path(__file__).resolve().parent
JOBS_JAR = SCRIPTS.parent / "target/flink-jobs.jar"
SILL_JAR = SCRIPTS.parents[1] / "sill-flink/target/sill-flink-0.1.0.jar"
PYFLINK = Path(sysconfig.get_path("purelib")) / "pyflink"

LOOPBACK = "127.0.0.1"

BACKENDS: dict[str, Settings] = {
    "sill": {"state.backend.type": "io.sill.flink.SillStateBackendFactory"},
    "rocksdb": {
        "state.backend.type": "rocksdb",
        "state.backend.rocksdb.use-bloom-filter": True,
        # Whole filters and indexes do not fit so small a cache, and are read again for every key.
        "state.backend.rocksdb.memory.partitioned-index-filters": True,
        "state.backend.rocksdb.compression.per.level": "LZ4_COMPRESSION",
    },
    "heap": {"state.backend.type": "hashmap"},
}

LOOPBACK_ONLY: Settings = {
    "jobmanager.bind-host": LOOPBACK,
    "jobmanager.rpc.address": LOOPBACK,
    "taskmanager.bind-host": LOOPBACK,
    "taskmanager.host": LOOPBACK,
    "rest.bind-address": LOOPBACK,
    "rest.address": LOOPBACK,
}

# The scripts ask for every checkpoint themselves, and must outlast a machine that stalls.
COMMON: Settings = LOOPBACK_ONLY | {
    "execution.checkpointing.interval": "365 d",
    "execution.checkpointing.min-pause": "365 d",
    "execution.checkpointing.incremental": True,
    "heartbeat.timeout": "10 min",
    "pekko.ask.timeout": "10 min",
    "taskmanager.slot.timeout": "10 min",
}


def install(home: Path, with_sill: bool) -> None:
    """Makes `home` from the files of the apache-flink packages."""
    if with_sill and not SILL_JAR.exists():
        sys.exit(f"{SILL_JAR} is missing: ./dev build java makes it")
    for folder in ("bin", "conf"):
        shutil.copytree(PYFLINK / folder, home / folder)
    for folder in ("lib", "opt", "plugins", "log"):
        (home / folder).mkdir()
    for jar in [*PYFLINK.glob("lib/*.jar"), *PYFLINK.glob("opt/*.jar")]:
        (home / jar.relative_to(PYFLINK)).symlink_to(jar)
    if with_sill:
        shutil.copy(SILL_JAR, home / "lib")


def java_options() -> str:
    """The modules that Flink's own configuration opens on JDK 17."""
    stock = (PYFLINK / "conf/config.yaml").read_text()
    return " ".join(re.findall(r"--add-(?:opens|exports)=\S+", stock))


def as_yaml(settings: Settings) -> str:
    return "".join(f"{key}: {json.dumps(value)}\n" for key, value in settings.items())


def write_config(folder: Path, settings: Settings) -> None:
    (folder / "config.yaml").write_text(as_yaml(COMMON | settings))
