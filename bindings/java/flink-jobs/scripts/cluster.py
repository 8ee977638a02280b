"""A JobManager and its TaskManagers, as child processes that listen on loopback only."""

import ipaddress
import json
import os
import re
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import distribution
from distribution import LOOPBACK, Settings

T = TypeVar("T")

POLL_SECONDS = 0.4
POLLS_MAX = 750

SETTINGS: Settings = {
    "jobmanager.memory.process.size": "1g",
    "taskmanager.memory.process.size": "2g",
    "taskmanager.memory.managed.size": "128m",
    "taskmanager.numberOfTaskSlots": 2,
    "taskmanager.load-balance.mode": "SLOTS",
    # A dead process refuses these at once, so it is noticed long before the timeout.
    "heartbeat.interval": "1 s",
    "metrics.fetcher.update-interval": "100 ms",
    "web.refresh-interval": "100 ms",
    "web.timeout": "10 min",
    "client.timeout": "10 min",
    "execution.checkpointing.externalized-checkpoint-retention": "RETAIN_ON_CANCELLATION",
    "restart-strategy.type": "none",
}


class Failure(Exception):
    pass


def wait_for(what: str, probe: Callable[[], T | None]) -> T:
    """Counts polls and not seconds, so that a suspended run does not time out."""
    for _ in range(POLLS_MAX):
        if found := probe():
            return found
        time.sleep(POLL_SECONDS)
    raise Failure(f"gave up waiting for {what}")


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return int(probe.getsockname()[1])


def listening_addresses(pid: int) -> list[ipaddress.IPv4Address | ipaddress.IPv6Address]:
    descriptors = {os.path.realpath(path) for path in Path(f"/proc/{pid}/fd").iterdir()}
    inodes = set(re.findall(r"socket:\[(\d+)]", " ".join(descriptors)))
    addresses = []
    for table in Path(f"/proc/{pid}/net").glob("tcp*"):
        for fields in map(str.split, table.read_text().splitlines()[1:]):
            if fields[3] == "0A" and fields[9] in inodes:
                words = re.findall(".{8}", fields[1].split(":")[0])
                packed = b"".join(int(word, 16).to_bytes(4, sys.byteorder) for word in words)
                address = ipaddress.ip_address(packed)
                addresses.append(getattr(address, "ipv4_mapped", None) or address)
    return addresses


def require_loopback(name: str, pid: int) -> None:
    for address in listening_addresses(pid):
        if not address.is_loopback:
            raise Failure(f"{name} listens on {address}, which is not loopback")


def rest(port: int, path: str, body: object = None, method: str | None = None) -> Any:
    request = urllib.request.Request(
        f"http://{LOOPBACK}:{port}{path}",
        None if body is None else json.dumps(body).encode(),
        {"Content-Type": "application/json"},
        method=method,
    )
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return json.load(response)
    except urllib.error.HTTPError as error:
        raise Failure(f"{path}: {error.read().decode()}") from error


class Cluster:
    def __init__(self, home: Path, with_sill: bool) -> None:
        self.home = home
        self.port = free_port()
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self.task_managers_started = 0
        distribution.install(home, with_sill)
        # From opt/ each job would load it anew, and only one class loader can have libpython.
        for jar in home.glob("opt/flink-python-*.jar"):
            (home / "lib" / jar.name).symlink_to(jar)
        (home / "tmp").mkdir()
        here: Settings = {
            "rest.port": self.port,
            "jobmanager.rpc.port": free_port(),
            "io.tmp.dirs": str(home / "tmp"),
            "web.tmpdir": str(home / "tmp"),
            "env.pid.dir": str(home / "tmp"),
            # The jobs are short, so the optimising compiler would only take their CPU.
            "env.java.opts.all": f"{distribution.java_options()} -XX:TieredStopAtLevel=1",
        }
        distribution.write_config(home / "conf", SETTINGS | here)
        self.environment = os.environ | {
            "FLINK_HOME": str(home),
            "FLINK_CONF_DIR": str(home / "conf"),
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        }

    def start(self) -> None:
        self._spawn("jobmanager", "jobmanager.sh")
        self.add_task_managers(2)

    def stop(self) -> None:
        for name in list(self.processes):
            self.kill(name)

    def kill(self, name: str) -> None:
        process = self.processes.pop(name)
        process.kill()
        process.wait()

    def add_task_managers(self, count: int) -> None:
        for _ in range(count):
            self.task_managers_started += 1
            name = f"taskmanager-{self.task_managers_started}"
            self._spawn(name, "taskmanager.sh", f"-Dtaskmanager.resource-id={name}")
        wait_for("the TaskManagers to register", self._all_registered)
        self.check_listeners()

    def check_processes(self) -> None:
        for name, process in self.processes.items():
            if process.poll() is not None:
                raise Failure(f"{name} ended with status {process.returncode}")

    def check_listeners(self) -> None:
        for name, process in self.processes.items():
            require_loopback(name, process.pid)

    def rest(self, path: str, body: object = None, method: str | None = None) -> Any:
        return rest(self.port, path, body, method)

    def submit(self, settings: Settings, program: list[str]) -> str:
        """Runs `flink run`, and returns the job's id."""
        options = [f"-D{key}={value}" for key, value in settings.items()]
        client = subprocess.run(
            [str(self.home / "bin/flink"), "run", "--detached", *options, *program],
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        submitted = re.search(r"submitted with JobID (\w+)", client.stdout)
        if client.returncode != 0 or not submitted:
            raise Failure(f"flink run failed:\n{client.stdout}")
        return submitted[1]

    def cancel_jobs(self) -> None:
        for job in self.rest("/jobs")["jobs"]:
            if job["status"] not in ("FINISHED", "FAILED", "CANCELED"):
                self.rest(f"/jobs/{job['id']}?mode=cancel", method="PATCH")

    def _spawn(self, name: str, script: str, *options: str) -> None:
        # In the foreground the script becomes the JVM, so this is the process to kill.
        with open(self.home / f"log/{name}.out", "wb") as log:
            self.processes[name] = subprocess.Popen(
                [str(self.home / "bin" / script), "start-foreground", *options],
                env=self.environment,
                stdout=log,
                stderr=log,
            )

    def _all_registered(self) -> bool:
        self.check_processes()
        try:
            registered = {entry["id"] for entry in self.rest("/taskmanagers")["taskmanagers"]}
        except (OSError, Failure):
            return False
        return registered == self.processes.keys() - {"jobmanager"}
