package io.sill.jobs.flights;

import io.sill.jobs.source.CountedWatermarks;
import io.sill.jobs.source.FileGate;
import io.sill.jobs.source.GatedSequence;

import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.filesystem.bucketassigners.BasePathBucketAssigner;
import org.apache.flink.streaming.api.functions.sink.filesystem.rollingpolicies.OnCheckpointRollingPolicy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.zip.GZIPInputStream;

/** The source and sink of the jobs over flights, whose arguments are FLIGHTS GATE OUTPUT. */
record Flights(String file, String gate, String output) {
    /**
     * Above the longest delay. A restore resets the watermark, so a late row could go either way.
     */
    private static final long LAG_MS = Duration.ofDays(2).toMillis();

    static Flights fromArguments(String[] arguments) {
        if (arguments.length != 3) {
            throw new IllegalArgumentException("expected FLIGHTS.csv.gz GATE_FOLDER OUTPUT_FOLDER");
        }
        return new Flights(arguments[0], arguments[1], arguments[2]);
    }

    DataStream<Flight> read(StreamExecutionEnvironment environment) throws IOException {
        String[] rows = rows();
        var numbers = new GatedSequence(rows.length, new FileGate(gate));
        return environment
                .fromSource(numbers, WatermarkStrategy.noWatermarks(), "flights")
                .uid("flights")
                .setParallelism(1)
                .map(number -> Flight.parse(rows[number.intValue()]))
                .setParallelism(1)
                .assignTimestampsAndWatermarks(
                        WatermarkStrategy.<Flight>forGenerator(c -> new CountedWatermarks<>(LAG_MS))
                                .withTimestampAssigner((flight, none) -> flight.scheduledMs()));
    }

    /** Writes each line exactly once. */
    void write(DataStream<String> lines) {
        var folder = new org.apache.flink.core.fs.Path(output);
        lines.sinkTo(
                        FileSink.forRowFormat(folder, new SimpleStringEncoder<String>())
                                .withBucketAssigner(new BasePathBucketAssigner<>())
                                .withRollingPolicy(OnCheckpointRollingPolicy.build())
                                .build())
                .uid("output");
    }

    private String[] rows() throws IOException {
        try (var input = new GZIPInputStream(Files.newInputStream(Path.of(file)))) {
            String text = new String(input.readAllBytes(), StandardCharsets.UTF_8);
            return text.lines().skip(1).toArray(String[]::new);
        }
    }
}
