package io.sill.jobs.manual;

import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

import java.util.List;

/**
 * Stands in for the example that docs/flink.md runs, which the distribution from PyPI lacks. With
 * {@code --endless} it runs until it is stopped.
 */
public final class WordCount {
    private WordCount() {}

    public static void main(String[] arguments) throws Exception {
        long words = List.of(arguments).contains("--endless") ? Long.MAX_VALUE : 10_000;
        StreamExecutionEnvironment job = StreamExecutionEnvironment.getExecutionEnvironment();
        job.fromSequence(1, words)
                .map(number -> Tuple2.of("word " + number % 100, 1L))
                .returns(Types.TUPLE(Types.STRING, Types.LONG))
                .keyBy(word -> word.f0)
                .sum(1)
                .sinkTo(new DiscardingSink<>());
        job.execute("WordCount");
    }
}
