"""Runs one workload on one backend, in a JVM of its own."""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import distribution
from distribution import BACKENDS, JOBS_JAR, Settings


@dataclass(frozen=True)
class Setup:
    workload: str
    scale: float
    memory_mib: int
    checkpoints: int
    settings: Settings


@dataclass(frozen=True)
class Trial:
    """What Trial.java measured."""

    events: int
    seconds: float
    cpu_seconds: float
    results: int
    digest: str
    peak_local_bytes: int
    checkpoint_bytes: list[int]
    uploaded_bytes: list[int]


def run_trial(home: Path, setup: Setup, backend: str) -> Trial:
    folder = home / "trial"
    (folder / "local").mkdir(parents=True)
    settings: Settings = {
        "parallelism.default": 1,
        "rest.bind-port": "0",
        "restart-strategy.type": "none",
        "web.checkpoints.history": 2 * setup.checkpoints,
        "taskmanager.memory.managed.size": f"{setup.memory_mib}m",
        "io.tmp.dirs": str(folder / "local"),
        "execution.checkpointing.dir": (folder / "checkpoints").as_uri(),
    }
    distribution.write_config(folder, settings | BACKENDS[backend] | setup.settings)
    heap_mib = 1024 + (round(1024 * setup.scale) if backend == "heap" else 0)
    java = subprocess.run(
        [
            *("java", f"-Xms{heap_mib}m", f"-Xmx{heap_mib}m", "-XX:+UseTransparentHugePages"),
            *distribution.java_options().split(),
            *("-cp", f"{home}/lib/*:{JOBS_JAR}", "io.sill.jobs.harness.Trial"),
            *(str(folder), setup.workload, str(setup.scale), str(setup.checkpoints)),
        ],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if java.returncode != 0:
        sys.exit(f"{java.stdout}\n{setup.workload} failed on {backend}")
    trial = Trial(**json.loads((folder / "trial.json").read_text()))
    shutil.rmtree(folder)
    if len(trial.checkpoint_bytes) < setup.checkpoints:
        sys.exit(f"{setup.workload} on {backend} completed too few checkpoints: {trial}")
    return trial
