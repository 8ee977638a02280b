"""Follows docs/flink.md on a stock distribution, with the page's own commands.

Only addresses, folders, the page's placeholders and the example's jar are replaced.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

import distribution
from cluster import Failure, free_port, require_loopback, rest, wait_for
from flights_run import expect

ROOT = distribution.SCRIPTS.parents[3]


def block_with(text: str) -> str:
    page = (ROOT / "docs/flink.md").read_text()
    blocks = [block for block in re.findall(r"```sh\n(.*?)```", page, re.DOTALL) if text in block]
    expect(len(blocks) == 1, f"docs/flink.md has {len(blocks)} blocks with {text}")
    return str(blocks[0])


class Reader:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.port = free_port()
        self.example = home / "examples/streaming/WordCount.jar"
        distribution.install(home, with_sill=False)
        self.example.parent.mkdir(parents=True)
        shutil.copy(distribution.JOBS_JAR, self.example)
        config = home / "conf/config.yaml"
        stock = config.read_text().replace("port: 6123", f"port: {free_port()}")
        # Left to itself, the REST endpoint would listen on every interface.
        own = distribution.LOOPBACK_ONLY | {
            "rest.port": self.port,
            "env.pid.dir": str(home / "pids"),
            "io.tmp.dirs": str(home / "tmp"),
            "web.tmpdir": str(home / "tmp"),
        }
        config.write_text(f"{stock}\n{distribution.as_yaml(own)}")

    def run(self, script: str) -> str:
        paths = {"FLINK_HOME": str(self.home), "PATH": f"{self.home}/bin:{os.environ['PATH']}"}
        # Not a pipe, which the daemons would hold open.
        with open(self.home / "log/shell.out", "w+") as log:
            command = ["bash", "-e", "-c", script]
            shell = subprocess.run(command, cwd=ROOT, env=os.environ | paths, stdout=log, stderr=log)
            log.seek(0)
            output = log.read()
        expect(shell.returncode == 0, f"this failed:\n{script}\n{output}")
        return output

    def job(self, job: str, path: str) -> Any:
        return rest(self.port, f"/jobs/{job}{path}")

    def submit(self, script: str, backend: str, state: str) -> str:
        """Runs commands that start a job, and waits until it is in that state on that backend."""
        submitted = re.search(r"submitted with JobID (\w+)", self.run(script))
        if not submitted:
            raise Failure(f"this submitted no job:\n{script}")
        job = submitted[1]
        wait_for(
            f"every task to be {state}",
            lambda: {vertex["status"] for vertex in self.job(job, "")["vertices"]} == {state},
        )
        actual = self.job(job, "/checkpoints/config")["state_backend"]
        expect(backend in actual, f"the backend is {actual}")
        print(f"  a job is {state.lower()} on {actual}", flush=True)
        return job

    def start(self) -> None:
        self.run(block_with("config.yaml").replace("/tmp/flink-checkpoints", f"{self.home}/chk"))
        self.submit(block_with("start-cluster.sh"), "Sill", "FINISHED")
        for file in self.home.glob("pids/*.pid"):
            require_loopback(file.stem, int(file.read_text()))

    def move_from_rocksdb(self) -> None:
        endless = f"--detached {self.example} --endless"
        old = self.submit(f"flink run -Dstate.backend.type=rocksdb {endless}", "RocksDB", "RUNNING")
        script = block_with("flink stop").replace("JOB_ID", old).replace("job.jar", endless)
        script = script.replace("s3://bucket", str(self.home)).replace("...", "*")
        new = self.submit(script, "Sill", "RUNNING")
        restored = wait_for("a restore", lambda: self.job(new, "/checkpoints")["latest"]["restored"])
        expect("/savepoint-" in restored["external_path"], f"restored from {restored}")


def follow(home: Path) -> None:
    print("== manual", flush=True)
    reader = Reader(home)
    try:
        reader.start()
        reader.move_from_rocksdb()
    finally:
        reader.run("stop-cluster.sh")
