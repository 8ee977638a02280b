"""Usage: flink run --jarfile flink-jobs.jar --python pyflink_job.py FLIGHTS GATE OUTPUT

Keeps every plane's flights in list, map and value state, and reports them by event-time timers.
"""

import csv
import gzip
import sys
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from pyflink import common, datastream, java_gateway  # type: ignore
from pyflink.common import Types  # type: ignore
from pyflink.datastream import connectors, state  # type: ignore
from pyflink.datastream.connectors import file_system  # type: ignore

DAY_MS = 86_400_000
PERIOD_MS = 7 * DAY_MS

Flight = tuple[str, int, str]


class Scheduled(common.watermark_strategy.TimestampAssigner):  # type: ignore[misc]
    def extract_timestamp(self, flight: Flight, _: int) -> int:
        return flight[1]


class WeeklyReport(datastream.KeyedProcessFunction):  # type: ignore[misc]
    def open(self, runtime: Any) -> None:
        self.log = runtime.get_list_state(state.ListStateDescriptor("log", Types.STRING()))
        weeks = state.MapStateDescriptor("weeks", Types.LONG(), Types.STRING())
        self.weeks = runtime.get_map_state(weeks)
        self.reports = runtime.get_state(state.ValueStateDescriptor("reports", Types.LONG()))

    def process_element(self, flight: Flight, context: Any) -> Iterator[str]:
        plane, time_ms, destination = flight
        end_ms = (time_ms // PERIOD_MS + 1) * PERIOD_MS
        self.weeks.put(end_ms, f"{self.weeks.get(end_ms) or ''} {destination}")
        context.timer_service().register_event_time_timer(end_ms)
        yield f"flight {plane} {time_ms} after {' '.join(list(self.log.get() or [])[-3:])}"
        self.log.add(f"{destination}@{time_ms}")

    def on_timer(self, end_ms: int, context: Any) -> Iterator[str]:
        reports = (self.reports.value() or 0) + 1
        self.reports.update(reports)
        yield f"week {context.get_current_key()} {reports}{self.weeks.get(end_ms)}"
        self.weeks.remove(end_ms)


def read_flights(path: str) -> list[Flight]:
    with gzip.open(path, "rt") as file:
        rows = list(csv.DictReader(file))
    times = (datetime.strptime(row["scheduled"], "%Y-%m-%dT%H:%M:%S%z") for row in rows)
    return [(r["tailnum"], int(t.timestamp()) * 1000, r["dest"]) for r, t in zip(rows, times)]


def main(path: str, gate: str, output: str) -> None:
    flights = read_flights(path)
    # In the default mode, PyFlink's servers for its worker processes listen on every interface.
    settings = common.Configuration().set_string("python.execution-mode", "thread")
    environment = datastream.StreamExecutionEnvironment.get_execution_environment(settings)
    # One task feeds the keyed operator, so that a plane's flights arrive in the same order.
    parallelism = environment.get_parallelism()
    environment.set_parallelism(1)

    java = java_gateway.get_gateway().jvm.io.sill.jobs.source
    numbers = connectors.Source(java.GatedSequence(len(flights), java.FileGate(gate)))
    watermarks = common.WatermarkStrategy.for_bounded_out_of_orderness(common.Duration.of_days(2))
    sink = (
        file_system.FileSink.for_row_format(output, common.Encoder.simple_string_encoder())
        .with_bucket_assigner(file_system.BucketAssigner.base_path_bucket_assigner())
        .with_rolling_policy(file_system.RollingPolicy.on_checkpoint_rolling_policy())
        .build()
    )
    unmarked = common.WatermarkStrategy.no_watermarks()
    flight_type = Types.TUPLE([Types.STRING(), Types.LONG(), Types.STRING()])
    (
        environment.from_source(numbers, unmarked, "flights", Types.LONG())
        .uid("flights")
        .map(lambda number: flights[number], flight_type)
        .assign_timestamps_and_watermarks(watermarks.with_timestamp_assigner(Scheduled()))
        .key_by(lambda flight: flight[0], Types.STRING())
        .process(WeeklyReport(), Types.STRING())
        .uid("reports")
        .set_parallelism(parallelism)
        .sink_to(sink)
        .uid("output")
    )
    environment.execute("flights in Python")


if __name__ == "__main__":
    main(*sys.argv[1:])
