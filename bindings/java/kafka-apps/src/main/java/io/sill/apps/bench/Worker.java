package io.sill.apps.bench;

import io.sill.apps.harness.Json;
import io.sill.apps.harness.Jvm;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;

/** A JVM that runs all trials of one backend, so that its code is compiled only once. */
public final class Worker implements AutoCloseable {
    private record Order(Setup setup, Properties config) {}

    private final Jvm jvm;

    /** The heap is resident from the start, so that memory differs only outside it. */
    Worker(Path log, int heapMib) throws IOException {
        List<String> options =
                List.of(
                        "-Xms" + heapMib + "m",
                        "-Xmx" + heapMib + "m",
                        "-XX:+AlwaysPreTouch",
                        "-XX:+UseSerialGC",
                        "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
        jvm = new Jvm(log, options, Worker.class.getName());
    }

    Figures run(Setup setup, Properties config) throws IOException {
        jvm.input().append(Json.write(new Order(setup, config))).append('\n').flush();
        String line = jvm.output().readLine();
        if (line == null || !line.startsWith("{")) {
            throw jvm.failure("failed in " + setup);
        }
        return Json.read(line, Figures.class);
    }

    @Override
    public void close() {
        jvm.close();
    }

    public static void main(String[] arguments) {
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in));
        try {
            for (String line = orders.readLine(); line != null; line = orders.readLine()) {
                System.out.println(Json.write(obey(Json.read(line, Order.class))));
            }
        } catch (Exception | LinkageError | VirtualMachineError e) {
            e.printStackTrace();
            System.exit(1);
        }
    }

    private static Figures obey(Order order) throws Exception {
        return switch (order.setup().level()) {
            case STORES -> StoresTrial.run(order.setup(), order.config());
            case STREAMS -> StreamsTrial.run(order.setup(), order.config());
        };
    }
}
