package io.sill.jobs.nexmark;

import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;

/** Counts and sums results into two accumulators of the job. Their order does not matter. */
public final class Digest extends ProcessFunction<Result, Void> {
    public static final String COUNT = "results";
    public static final String SUM = "digest";

    private static final long serialVersionUID = 1;

    private final LongCounter count = new LongCounter();
    private final LongCounter sum = new LongCounter();

    @Override
    public void open(OpenContext context) {
        getRuntimeContext().addAccumulator(COUNT, count);
        getRuntimeContext().addAccumulator(SUM, sum);
    }

    @Override
    public void processElement(Result result, Context context, Collector<Void> out) {
        count.add(1L);
        sum.add(Hashes.of(result.score, result.hash));
    }
}
