package io.sill.apps.cluster;

import io.sill.apps.harness.Arguments;
import io.sill.apps.harness.Backend;
import io.sill.apps.harness.Broker;
import io.sill.apps.harness.Command;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Plays scenarios against a real broker. */
public final class ClusterCheck {
    private static final String USAGE =
            """
            Usage: ./dev kafka cluster [OPTIONS]

            Kills, scales and switches an application on a broker that it starts on 127.0.0.1.

              --only NAME...   some of: kill kill-default scale standby switch
                               switch-default switch-at-least-once
              --seed N         for the events (default 1)
              --backend NAME   rocksdb runs Kafka's stores in Sill's place, as a control
            """;

    private ClusterCheck() {}

    public static void main(String[] words) throws IOException {
        Arguments arguments = new Arguments(USAGE, words);
        List<Scenario> scenarios = arguments.some("--only", Scenario.values());
        long seed = arguments.one("--seed", Long::valueOf, 1L);
        Backend backend =
                arguments.one(
                        "--backend",
                        word -> Arguments.choose(Backend.values(), word),
                        Backend.SILL);
        arguments.requireNoMore();
        Command.run(folder -> check(folder, scenarios, backend, seed));
    }

    private static void check(Path folder, List<Scenario> scenarios, Backend backend, long seed)
            throws Exception {
        long begun = System.nanoTime();
        try (Broker broker = new Broker(folder, 0)) {
            for (Scenario scenario : scenarios) {
                System.out.println(scenario);
                Deployment deployment = new Deployment(broker, folder, scenario, seed);
                scenario.script.play(deployment, backend);
                deployment.finish();
            }
        }
        System.out.printf("All passed in %.0f s.%n", (System.nanoTime() - begun) / 1e9);
    }
}
