"""One pass of a program over the flights, which may be stopped and restored on the way.

The source goes only as far as it is let (see FileGate.java), so each event falls at a known row,
and each restore must start from exactly the row of its snapshot.
"""

import gzip
import sys
from pathlib import Path
from typing import Any
from urllib.parse import quote

from cluster import Cluster, Failure, wait_for
from distribution import BACKENDS, JOBS_JAR, SCRIPTS, Settings

FLIGHTS = SCRIPTS.parents[3] / "demo/flights.csv.gz"
ROWS_PER_CHECKPOINT = 1500

PROGRAMS = {
    "windows": ["--class", "io.sill.jobs.flights.WindowJob", str(JOBS_JAR)],
    "sql": ["--class", "io.sill.jobs.flights.SqlJob", str(JOBS_JAR)],
    "python": [
        *("--jarfile", str(JOBS_JAR)),
        *("--pyExecutable", sys.executable),
        *("--pyClientExecutable", sys.executable),
        *("--python", str(SCRIPTS / "pyflink_job.py")),
    ],
}

SMALL_BUDGET: Settings = {"state.backend.sill.memory.fixed-per-slot": "1mb"}
SPILL_METRIC = "sill.spilledBytes"


def expect(condition: bool, problem: str) -> None:
    if not condition:
        raise Failure(problem)


class FlightsRun:
    def __init__(self, cluster: Cluster, program: str, folder: Path) -> None:
        self.cluster = cluster
        self.program = program
        self.folder = folder
        self.gate = folder / "gate"
        self.gate.mkdir(parents=True)
        self.job = ""
        self.backend = ""
        self.row = 0
        self.snapshot = ""
        self.snapshot_row = 0
        with gzip.open(FLIGHTS) as file:
            self.rows = sum(1 for _ in file) - 1

    def start(self, backend: str, parallelism: int, extra: Settings | None = None) -> None:
        """Submits the job, from the latest snapshot if there is one."""
        settings = BACKENDS[backend] | SMALL_BUDGET | (extra or {})
        settings["parallelism.default"] = parallelism
        settings["execution.checkpointing.dir"] = (self.folder / "checkpoints").as_uri()
        if self.snapshot:
            settings["execution.state-recovery.path"] = self.snapshot
        self._rewind_gate()
        arguments = [str(FLIGHTS), str(self.gate), str(self.folder / "output")]
        self.job = self.cluster.submit(settings, PROGRAMS[self.program] + arguments)
        self.backend = backend
        self._await_start()

        actual = self._rest("/checkpoints/config")["state_backend"]
        expect(backend.replace("heap", "hashmap") in actual.lower(), f"the backend is {actual}")
        widest = max(vertex["parallelism"] for vertex in self._rest("")["vertices"])
        expect(widest == parallelism, f"the parallelism is {widest}")
        self._say(f"runs on {actual} at parallelism {widest}")

    def overflow(self, rows: int) -> None:
        """Makes Sill spill. Checkpoints raise the same gauge, so this comes before the first."""
        self._admit(rows)
        if self.backend == "sill":
            self._say(f"has spilled {wait_for('Sill to spill', self._spilled_bytes):,} bytes")

    def advance(self, checkpoints: int) -> None:
        for _ in range(checkpoints):
            self._admit(ROWS_PER_CHECKPOINT)
            self._operation("/checkpoints", "/checkpoints", {})
            self.snapshot = self._latest("completed")["external_path"]
            self.snapshot_row = self.row

    def kill_task_manager(self) -> None:
        """Kills one that holds state, with rows in it that no checkpoint has."""
        self._admit(ROWS_PER_CHECKPOINT)
        keyed = next(vertex for vertex in self._rest("")["vertices"] if vertex["parallelism"] > 1)
        victim = self._rest(f"/vertices/{keyed['id']}")["subtasks"][-1]["taskmanager-id"]
        (self.gate / "started").unlink()
        self.cluster.kill(victim)
        self._say(f"lost {victim} to kill -9")
        self.cluster.add_task_managers(1)
        self._await_start()

    def cancel(self) -> None:
        """Leaves the latest checkpoint behind, and loses the rows since."""
        self._admit(ROWS_PER_CHECKPOINT)
        self.cluster.cancel_jobs()
        self._await_state("CANCELED")
        self._say("was cancelled")

    def stop(self, savepoint_format: str) -> None:
        self._admit(ROWS_PER_CHECKPOINT)
        body = {"targetDirectory": str(self.folder / "savepoints"), "formatType": savepoint_format}
        self.snapshot = self._operation("/stop", "/savepoints", body)["location"]
        self.snapshot_row = self.row
        self._await_state("FINISHED")
        self._say(f"stopped with a {savepoint_format.lower()} savepoint")

    def finish(self) -> list[str]:
        """Returns the lines that were committed, sorted."""
        self._set_limit(self.rows)
        self._await_state("FINISHED")
        files = (self.folder / "output").glob("part-*")
        return sorted(line for file in files for line in file.read_text().splitlines())

    def _rewind_gate(self) -> None:
        (self.gate / "started").unlink(missing_ok=True)
        self._set_limit(self.snapshot_row)

    def _set_limit(self, row: int) -> None:
        (self.gate / "limit.new").write_text(str(row))
        (self.gate / "limit.new").replace(self.gate / "limit")
        self.row = row

    def _gate_says(self, name: str) -> str | None:
        self._state()
        return (self.gate / name).read_text() if (self.gate / name).exists() else None

    def _admit(self, rows: int) -> None:
        expect(self.row + rows < self.rows, "the flights ran out before the scenario did")
        self._set_limit(self.row + rows)
        wait_for(f"row {self.row}", lambda: self._gate_says("reached") == str(self.row))

    def _await_start(self) -> None:
        row = int(wait_for("the source to start", lambda: self._gate_says("started")))
        expect(row == self.snapshot_row, f"started at row {row}, not {self.snapshot_row}")
        wait_for("every task to run", self._all_tasks_run)
        self.cluster.check_listeners()
        if self.snapshot:
            restored = wait_for("a restore", lambda: self._latest("restored"))
            expect(restored["external_path"] == self.snapshot, f"restored from {restored}")
            self._say(f"was restored from {Path(self.snapshot).name}, taken at row {row:,}")

    def _all_tasks_run(self) -> bool:
        self._state()
        return all(v["tasks"]["RUNNING"] == v["parallelism"] for v in self._rest("")["vertices"])

    def _await_state(self, state: str) -> None:
        wait_for(f"the job to be {state}", lambda: self._state() == state)

    def _state(self) -> str:
        self.cluster.check_processes()
        state = str(self._rest("/status")["status"])
        if state == "FAILED":
            failures = self._rest("/exceptions")["exceptionHistory"]["entries"]
            raise Failure("the job failed:\n" + "\n".join(f["stacktrace"] for f in failures))
        return state

    def _operation(self, trigger: str, status: str, body: object) -> Any:
        request = self._rest(trigger, body)["request-id"]
        outcome = wait_for(trigger, lambda: self._rest(f"{status}/{request}").get("operation"))
        if cause := outcome.get("failure-cause") or outcome.get("failureCause"):
            self._state()
            raise Failure(f"{trigger} failed:\n{cause['stack-trace']}")
        return outcome

    def _latest(self, kind: str) -> Any:
        return self._rest("/checkpoints")["latest"][kind]

    def _spilled_bytes(self) -> int:
        total = 0
        for vertex in self._rest("")["vertices"]:
            path = f"/vertices/{vertex['id']}/subtasks/metrics"
            for metric in self._rest(path):
                if metric["id"].endswith(SPILL_METRIC):
                    values = self._rest(f"{path}?get={quote(metric['id'])}")
                    total += sum(int(value["sum"]) for value in values)
        return total

    def _rest(self, path: str, body: object = None) -> Any:
        return self.cluster.rest(f"/jobs/{self.job}{path}", body)

    def _say(self, event: str) -> None:
        print(f"  row {self.row:>6,}: {event}", flush=True)
