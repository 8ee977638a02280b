"""Usage: race_duckdb.py SILL

Times `sill run` at --memory 64MiB beside DuckDB with two threads and no memory limit.
Both read one CSV file of 5 M rows and 1 M keys, and must write the same ordered answer.
"""

import filecmp
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass

ROWS = 5_000_000
KEYS = 1_000_000
RUNS = 5

SILL_ARGUMENTS = (
    "run in.csv --time time --key key --window tumbling:1h --agg count,sum:value"
    " --memory 64MiB --output sill.csv"
)

# It prints its own time, so that starting Python is not held against it.
DUCKDB_PROGRAM = """
import time, duckdb
connection = duckdb.connect(config={"threads": 2})
start = time.perf_counter()
connection.execute('''
    COPY (SELECT key, time_bucket(INTERVAL 1 HOUR, time) AS window_start,
                 window_start + INTERVAL 1 HOUR AS window_end,
                 count(*) AS count, sum(value)::BIGINT AS sum_value
          FROM read_csv('in.csv', header = true, auto_detect = false,
                        columns = {time: 'TIMESTAMP', key: 'VARCHAR', value: 'BIGINT'})
          GROUP BY key, window_start ORDER BY window_end, key)
    TO 'duckdb.csv' (TIMESTAMPFORMAT '%Y-%m-%dT%H:%M:%SZ')''')
print(time.perf_counter() - start, duckdb.__version__)
"""


@dataclass
class Run:
    seconds: float
    rss_mib: float
    output: str


def write_input() -> None:
    numbers = random.Random(1)
    with open("in.csv", "w") as file:
        file.write("time,key,value\n")
        for row in range(ROWS):
            minute, second = divmod(row * 3600 // ROWS, 60)
            key, value = numbers.randrange(KEYS), numbers.randrange(1000)
            file.write(f"2024-01-01T00:{minute:02}:{second:02}Z,user-{key:07},{value}\n")


def run(command: list[str]) -> Run:
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        log.seek(0)
        if status != 0:
            sys.exit(f"{command[0]} failed:\n{log.read()}")
        return Run(seconds, usage.ru_maxrss / 1024, log.read())


def report(name: str, runs: list[Run]) -> float:
    times = [each.seconds for each in runs]
    median = statistics.median(times)
    rss_mib = max(each.rss_mib for each in runs)
    print(f"{name:14}{median:.2f} s ({min(times):.2f} to {max(times):.2f}), {rss_mib:.0f} MiB")
    return median


def race(sill: str) -> None:
    write_input()
    ours, theirs = [], []
    for _ in range(RUNS):
        ours.append(run([sill, *SILL_ARGUMENTS.split()]))
        theirs.append(run([sys.executable, "-c", DUCKDB_PROGRAM]))
        seconds, version = theirs[-1].output.split()[-2:]
        theirs[-1].seconds = float(seconds)
        if not filecmp.cmp("sill.csv", "duckdb.csv", shallow=False):
            sys.exit("the answers differ")
        # Replacing a file that is still being written back would time the disk.
        os.remove("sill.csv")
        os.remove("duckdb.csv")
    ratio = report(f"DuckDB {version}", theirs) / report("sill run", ours)
    print(f"DuckDB / sill {ratio:.2f}x, by the medians of {RUNS} runs; the answers are the same")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    program = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory(dir=os.environ.get("TMPDIR", "/var/tmp")) as folder:
        os.chdir(folder)
        race(program)
