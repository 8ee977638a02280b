package io.sill.jobs.harness;

import io.sill.jobs.nexmark.Digest;
import io.sill.jobs.nexmark.Workload;

import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.core.execution.CheckpointType;
import org.apache.flink.runtime.checkpoint.AbstractCheckpointStats;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;

/**
 * Runs one workload in a Flink of its own, set up by FOLDER/config.yaml, and writes what it
 * measured to FOLDER/trial.json. Its arguments are FOLDER WORKLOAD SCALE CHECKPOINTS.
 */
public final class Trial {
    private static final long SAMPLE_MS = 100;

    // A stream job runs for days, so the JIT's first seconds should not count.
    private static final double WARM_UP_SCALE = 0.2;
    private static final int WARM_UP_CHECKPOINTS = 2;

    private Trial() {}

    public static void main(String[] arguments) throws Exception {
        if (arguments.length != 4) {
            throw new IllegalArgumentException("expected FOLDER WORKLOAD SCALE CHECKPOINTS");
        }
        Configuration configuration = GlobalConfiguration.loadConfiguration(arguments[0]);
        Workload warmUp = Workload.named(arguments[1], WARM_UP_SCALE);
        Workload workload = Workload.named(arguments[1], Double.parseDouble(arguments[2]));
        var setup = new MiniClusterConfiguration.Builder().setConfiguration(configuration).build();
        var cluster = new MiniCluster(setup);
        try {
            cluster.start();
            run(cluster, configuration, warmUp, WARM_UP_CHECKPOINTS);
            String json = run(cluster, configuration, workload, Integer.parseInt(arguments[3]));
            Files.writeString(Path.of(arguments[0], "trial.json"), json);
        } finally {
            cluster.close();
        }
    }

    private static String run(
            MiniCluster cluster, Configuration configuration, Workload workload, int checkpoints)
            throws Exception {
        var environment = new StreamExecutionEnvironment(configuration);
        workload.addTo(environment, new CheckpointGate(workload.events() / (checkpoints + 1) + 1));
        JobGraph graph = environment.getStreamGraph().getJobGraph();
        JobID job = graph.getJobID();

        var failure = new CompletableFuture<JobResult>();
        CheckpointGate.trigger = () -> checkpoint(cluster, job, failure);
        cluster.submitJob(graph).get();
        var outcome = cluster.requestJobResult(job).applyToEither(failure, result -> result);
        var ending = outcome.thenApply(result -> Moment.now());
        var local = new DiskMeter(Path.of(configuration.get(CoreOptions.TMP_DIRS)));
        while (!outcome.isDone()) {
            local.sample();
            Thread.sleep(SAMPLE_MS);
        }
        JobExecutionResult result =
                outcome.get().toJobExecutionResult(Trial.class.getClassLoader());
        Moment start = CheckpointGate.start;
        List<AbstractCheckpointStats> history = completedCheckpoints(cluster, job);

        return String.format(
                Locale.ROOT,
                """
                {"events": %d, "seconds": %.3f, "cpu_seconds": %.3f, "results": %d,
                 "digest": "%016x", "peak_local_bytes": %d,
                 "checkpoint_bytes": %s, "uploaded_bytes": %s}
                """,
                workload.events(),
                ending.get().seconds() - start.seconds(),
                ending.get().cpuSeconds() - start.cpuSeconds(),
                result.<Long>getAccumulatorResult(Digest.COUNT),
                result.<Long>getAccumulatorResult(Digest.SUM),
                local.peakBytes(),
                history.stream().map(AbstractCheckpointStats::getStateSize).toList(),
                history.stream().map(AbstractCheckpointStats::getCheckpointedSize).toList());
    }

    private static void checkpoint(MiniCluster cluster, JobID job, CompletableFuture<?> failure) {
        cluster.triggerCheckpoint(job, CheckpointType.CONFIGURED)
                .whenComplete(
                        (id, cause) -> {
                            if (cause != null) {
                                failure.completeExceptionally(cause);
                            }
                        });
    }

    private static List<AbstractCheckpointStats> completedCheckpoints(
            MiniCluster cluster, JobID job) throws Exception {
        var statistics = cluster.getArchivedExecutionGraph(job).get().getCheckpointStatsSnapshot();
        return statistics.getHistory().getCheckpoints().stream()
                .filter(checkpoint -> checkpoint.getStatus().isCompleted())
                .sorted(Comparator.comparingLong(AbstractCheckpointStats::getCheckpointId))
                .toList();
    }
}
