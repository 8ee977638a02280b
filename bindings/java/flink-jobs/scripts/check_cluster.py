"""Checks on a real Flink cluster that a backend gives the heap backend's results, come what may."""

import argparse
import shutil
import signal
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import manual
from cluster import Cluster, Failure
from distribution import BACKENDS, Settings
from flights_run import FlightsRun, expect

# A restart can be given a slot of the dead TaskManager before its loss is known, and fail again.
RESTARTS: Settings = {
    "restart-strategy.type": "fixed-delay",
    "restart-strategy.fixed-delay.attempts": 3,
    "restart-strategy.fixed-delay.delay": "5 s",
}


def kill(run: FlightsRun, backend: str) -> None:
    run.start(backend, 2, RESTARTS)
    run.overflow(rows=3000)
    run.advance(checkpoints=4)
    run.kill_task_manager()
    run.advance(checkpoints=3)


def rescale(run: FlightsRun, backend: str) -> None:
    run.start(backend, 2)
    run.overflow(rows=3000)
    run.advance(checkpoints=3)
    run.cancel()
    run.start(backend, 3, {"execution.state-recovery.claim-mode": "NO_CLAIM"})
    run.advance(checkpoints=3)
    run.cancel()
    run.start(backend, 1, {"execution.state-recovery.claim-mode": "CLAIM"})
    run.advance(checkpoints=2)
    run.stop("NATIVE")
    run.start(backend, 2)
    run.advance(checkpoints=1)


def migrate(run: FlightsRun, backend: str) -> None:
    run.start("rocksdb", 2)
    run.advance(checkpoints=3)
    run.stop("CANONICAL")
    run.start(backend, 2)
    run.overflow(rows=3000)
    run.advance(checkpoints=3)
    run.stop("CANONICAL")
    run.start("rocksdb", 2)
    run.advance(checkpoints=1)


def migrate_and_rescale(run: FlightsRun, backend: str) -> None:
    run.start("rocksdb", 2)
    run.advance(checkpoints=2)
    run.stop("CANONICAL")
    run.start(backend, 2)
    run.overflow(rows=6000)
    run.advance(checkpoints=2)
    run.cancel()
    run.start(backend, 3)
    run.advance(checkpoints=2)


def resume(run: FlightsRun, backend: str) -> None:
    run.start(backend, 1)
    run.overflow(rows=11000)
    run.advance(checkpoints=2)
    run.cancel()
    run.start(backend, 2)
    run.advance(checkpoints=2)


SCENARIOS: dict[str, tuple[str, Callable[[FlightsRun, str], None]]] = {
    "kill": ("windows", kill),
    "rescale": ("windows", rescale),
    "migrate": ("windows", migrate),
    "sql": ("sql", migrate_and_rescale),
    "python": ("python", resume),
}


def heap_results(cluster: Cluster, program: str, work: Path) -> list[str]:
    print(f"== {program}, undisturbed on the heap backend", flush=True)
    run = FlightsRun(cluster, program, work / f"{program}-heap")
    run.start("heap", 2)
    lines = run.finish()
    expect(bool(lines), "the heap backend gave no results")
    return lines


def compare(lines: list[str], expected: list[str]) -> None:
    missing = list((Counter(expected) - Counter(lines)).elements())
    extra = list((Counter(lines) - Counter(expected)).elements())
    expect(
        not missing and not extra,
        f"{len(missing)} results are missing, such as {missing[:3]},"
        f" and {len(extra)} are extra, such as {extra[:3]}",
    )
    print(f"  all {len(lines):,} results equal the heap backend's", flush=True)


def check(cluster: Cluster, names: list[str], backend: str, work: Path) -> None:
    expected: dict[str, list[str]] = {}
    failed = []
    for name in names:
        program, scenario = SCENARIOS[name]
        try:
            if program not in expected:
                expected[program] = heap_results(cluster, program, work)
            print(f"== {name}", flush=True)
            run = FlightsRun(cluster, program, work / name)
            scenario(run, backend)
            compare(run.finish(), expected[program])
        except Failure as failure:
            print(f"  FAILED: {failure}", flush=True)
            failed.append(name)
            cluster.cancel_jobs()
    expect(not failed, f"These failed: {', '.join(failed)}")


def play(names: list[str], backend: str, work: Path) -> None:
    cluster = Cluster(work / "flink", with_sill=backend == "sill")
    try:
        cluster.start()
        check(cluster, names, backend, work)
    finally:
        cluster.stop()


def main() -> None:
    choices = [*SCENARIOS, "manual"]
    parser = argparse.ArgumentParser(prog="./dev flink cluster", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=choices, default=choices)
    parser.add_argument("--backend", choices=BACKENDS, default="sill", help="the one to check")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))

    work = Path(tempfile.mkdtemp(prefix="sill-flink-"))
    try:
        if names := [name for name in options.only if name in SCENARIOS]:
            play(names, options.backend, work)
        if "manual" in options.only:
            manual.follow(work / "manual")
    except Failure as failure:
        sys.exit(f"{failure}\nThe logs and state are kept in {work}")
    shutil.rmtree(work)
    print("Every scenario passed.")


if __name__ == "__main__":
    main()
