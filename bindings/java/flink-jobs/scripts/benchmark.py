"""Times Flink jobs shaped like Nexmark's on Sill, on RocksDB and on the heap backend."""

import argparse
import dataclasses
import json
import signal
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import distribution
from distribution import BACKENDS
from trial import Setup, Trial, run_trial

MIB = 1 << 20
TIMED = ["q5", "q7", "q8", "q11", "dedup"]
CHECKPOINTS = 5
STATE_TO_MEMORY_MIN = 3

# 100 windows that are each written, read and deleted. A prime puts checkpoints all over a window.
CHURN = "churn"
CHURN_CHECKPOINTS = 36
CHURN_MEMORY_DIVISOR = 8
DISK_TO_STATE_MAX = 2.5

Trials = dict[str, list[Trial]]


def live_bytes(trials: Trials) -> int | None:
    """The heap backend's checkpoints are the live state, serialized and uncompressed."""
    return max(trials["heap"][0].checkpoint_bytes) if "heap" in trials else None


def measure(home: Path, setup: Setup, backends: list[str], runs: int) -> Trials:
    trials: Trials = {backend: [] for backend in backends}
    for _ in range(runs):
        for backend in backends:
            trial = run_trial(home, setup, backend)
            trials[backend].append(trial)
            print(
                f"{setup.workload} on {backend}: {trial.seconds:.1f} s, digest {trial.digest}",
                file=sys.stderr,
            )
    outputs = {(trial.results, trial.digest) for each in trials.values() for trial in each}
    if len(outputs) != 1 or trial.results == 0:
        sys.exit(f"{setup.workload}: the outputs differ or are empty: {outputs}")
    live = live_bytes(trials)
    if live is not None and live < STATE_TO_MEMORY_MIN * setup.memory_mib * MIB:
        sys.exit(
            f"{setup.workload}: {live / MIB:.0f} MiB of live state is under {STATE_TO_MEMORY_MIN}"
            " times the managed memory; raise --scale or lower --memory"
        )
    return trials


def median(trials: list[Trial], figure: Callable[[Trial], float]) -> float:
    return statistics.median(map(figure, trials))


def speedup(trials: Trials) -> float:
    return median(trials["rocksdb"], lambda t: t.seconds) / median(
        trials["sill"], lambda t: t.seconds
    )


def print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in [rows[0], ["-" * width for width in widths], *rows[1:]]:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |")
    print()


def print_times(measured: dict[str, Trials], backends: list[str]) -> float | None:
    """Returns the geometric mean of Sill's speed over RocksDB's, if both ran."""
    compared = {"sill", "rocksdb"} <= set(backends)
    rows = [["Job", "Events", "Live MiB", *(f"{b}, s" for b in backends), "Sill vs RocksDB"]]
    for name, trials in measured.items():
        live = live_bytes(trials)
        row = [name, f"{trials[backends[0]][0].events:,}", f"{live / MIB:.0f}" if live else ""]
        for backend in backends:
            seconds = sorted(trial.seconds for trial in trials[backend])
            spread = f" ({seconds[0]:.1f}-{seconds[-1]:.1f})" if len(seconds) > 1 else ""
            row.append(f"{statistics.median(seconds):.1f}{spread}")
        rows.append([*row, f"{speedup(trials):.2f}x" if compared else ""])
    mean = statistics.geometric_mean(map(speedup, measured.values())) if compared else None
    if mean:
        rows.append(["geometric mean", *[""] * (len(rows[0]) - 2), f"{mean:.2f}x"])
    print_table(rows)
    return mean


def print_costs(measured: dict[str, Trials], backends: list[str]) -> None:
    figures: dict[str, Callable[[Trial], float]] = {
        "CPU s": lambda t: t.cpu_seconds,
        "Peak local MiB": lambda t: t.peak_local_bytes / MIB,
        "Largest checkpoint MiB": lambda t: max(t.checkpoint_bytes) / MIB,
        "Uploaded MiB": lambda t: sum(t.uploaded_bytes) / MIB,
    }
    rows = [[" / ".join(backends), *figures]]
    for name, trials in measured.items():
        cells = ([f"{median(trials[b], f):.0f}" for b in backends] for f in figures.values())
        rows.append([name, *map(" / ".join, cells)])
    print_table(rows)


def print_churn(trials: Trials, live: int) -> bool:
    """Returns whether Sill kept its disk within bounds."""
    rows = [[f"100 windows, {live / MIB:.1f} MiB live", "Peak local", "Largest checkpoint"]]
    bounded = True
    for backend in (backend for backend in trials if backend != "heap"):
        local = max(trial.peak_local_bytes for trial in trials[backend])
        checkpoint = max(max(trial.checkpoint_bytes) for trial in trials[backend])
        cells = (f"{size / MIB:.1f} MiB, {size / live:.2f}x" for size in (local, checkpoint))
        rows.append([backend, *cells])
        if backend == "sill":
            bounded = max(local, checkpoint) <= DISK_TO_STATE_MAX * live
    print_table(rows)
    return bounded


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def setting(text: str) -> tuple[str, str]:
    key, value = text.split("=", 1)
    return key, value


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev flink bench", description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=[*TIMED, CHURN], default=[*TIMED, CHURN])
    add("--backend", nargs="+", choices=BACKENDS, default=list(BACKENDS))
    add("--runs", type=positive, default=3, help="of each timed job on each backend (default 3)")
    add("--scale", type=float, default=1, help="multiplies events and state (default 1)")
    add("--memory", type=positive, default=32, help="managed memory in MiB (default 32)")
    add("--set", type=setting, action="append", default=[], metavar="KEY=VALUE", help="for Flink")
    add("--json", type=Path, metavar="FILE", help="also write every trial's figures here")
    options = parser.parse_args()
    if not 0 < options.scale < float("inf"):
        parser.error("--scale must be above zero")
    return options


def main() -> None:
    options = parse_options()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))
    measured: dict[str, Trials] = {}
    with tempfile.TemporaryDirectory(prefix="sill-flink-") as work:
        home = Path(work)
        distribution.install(home, with_sill="sill" in options.backend)
        for name in options.only:
            setup = Setup(name, options.scale, options.memory, CHECKPOINTS, dict(options.set))
            if name == CHURN:
                memory_mib = max(1, options.memory // CHURN_MEMORY_DIVISOR)
                setup = dataclasses.replace(
                    setup, memory_mib=memory_mib, checkpoints=CHURN_CHECKPOINTS
                )
            runs = 1 if name == CHURN else options.runs
            measured[name] = measure(home, setup, options.backend, runs)

    timed = {name: trials for name, trials in measured.items() if name != CHURN}
    mean = print_times(timed, options.backend) if timed else None
    print_costs(measured, options.backend)
    if options.json:
        report = {
            "scale": options.scale,
            "memory_mib": options.memory,
            "settings": dict(options.set),
            "geometric_mean": mean,
            "trials": measured,
        }
        options.json.write_text(json.dumps(report, indent=1, default=dataclasses.asdict) + "\n")
    if "heap" not in options.backend:
        print("Without the heap backend, the live state was neither measured nor checked.")
    live = live_bytes(measured.get(CHURN, {}))
    if live and not print_churn(measured[CHURN], live):
        sys.exit(f"Sill kept more than {DISK_TO_STATE_MAX} times the live state on disk")


if __name__ == "__main__":
    main()
