package io.sill.apps.cluster;

import io.sill.apps.harness.Arguments;
import io.sill.apps.harness.Backend;
import io.sill.apps.harness.Broker;
import io.sill.apps.harness.Command;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Plays scenarios against a real broker. */
public final class ClusterCheck {
    private static final String USAGE =
            """
            Usage: ./dev kafka cluster [OPTIONS]

            Kills, scales and switches an application on a broker that it starts on 127.0.0.1.

              --only NAME...   some of: kill kill-default scale standby switch
                               switch-default switch-at-least-once manual
              --seed N         for the events (default 1)
              --backend NAME   rocksdb runs Kafka's stores in Sill's place, as a control
            """;

    private static final String MANUAL = "manual";

    private ClusterCheck() {}

    public static void main(String[] words) throws IOException {
        Arguments arguments = new Arguments(USAGE, words);
        List<Object> choices = new ArrayList<>(List.of(Scenario.values()));
        choices.add(MANUAL);
        List<Object> chosen = arguments.some("--only", choices.toArray());
        long seed = arguments.one("--seed", Long::valueOf, 1L);
        Backend backend =
                arguments.one(
                        "--backend",
                        word -> Arguments.choose(Backend.values(), word),
                        Backend.SILL);
        arguments.requireNoMore();
        Command.run(folder -> check(folder, chosen, backend, seed));
    }

    private static void check(Path folder, List<Object> chosen, Backend backend, long seed)
            throws Exception {
        long begun = System.nanoTime();
        try (Broker broker = new Broker(folder, 0)) {
            for (Object check : chosen) {
                System.out.println(check);
                if (check instanceof Scenario scenario) {
                    Deployment deployment = new Deployment(broker, folder, scenario, seed);
                    scenario.script.play(deployment, backend);
                    deployment.finish();
                } else {
                    new Manual(broker, folder.resolve(MANUAL)).follow();
                }
            }
        }
        System.out.printf("All passed in %.0f s.%n", (System.nanoTime() - begun) / 1e9);
    }
}
