package io.sill.apps.harness;

import java.io.IOException;
import java.util.concurrent.CountDownLatch;

/** A broker to try things on, which forgets everything when it ends. */
public final class LocalBroker {
    private static final String USAGE =
            """
            Usage: ./dev kafka broker [--port 9092]

            Runs a Kafka broker on 127.0.0.1 until Ctrl-C, and then deletes its topics.
            """;

    private LocalBroker() {}

    public static void main(String[] words) throws IOException {
        Arguments arguments = new Arguments(USAGE, words);
        int port = arguments.one("--port", Arguments::positive, 9092);
        arguments.require(port < 1 << 16, "--port goes up to 65535");
        arguments.requireNoMore();
        Command.run(
                folder -> {
                    Broker broker = new Broker(folder, port);
                    System.out.println("Kafka is at " + broker.address() + ". Ctrl-C ends it.");
                    new CountDownLatch(1).await();
                });
    }
}
