package io.sill.apps.cluster;

import io.sill.apps.harness.Json;
import io.sill.apps.harness.Jvm;
import io.sill.apps.harness.Wait;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Properties;
import java.util.function.Predicate;

/** One run of the {@link Application} in a JVM of its own, seen from outside. */
final class Instance {
    private final Jvm jvm;
    private volatile Status status;

    Instance(Path log, Properties config) throws IOException {
        jvm = new Jvm(log, Jvm.LIGHT, Application.class.getName(), Json.write(config));
        Thread listener = new Thread(this::listen);
        listener.setDaemon(true);
        listener.start();
    }

    Status status() {
        jvm.requireAlive();
        return status;
    }

    Status await(String what, Predicate<Status> condition) throws Exception {
        Wait.until(what, () -> status() != null && condition.test(status));
        return status;
    }

    Status awaitTasks(int tasks) throws Exception {
        return await("an instance runs " + tasks + " tasks", now -> now.tasks() == tasks);
    }

    void stop() throws IOException, InterruptedException {
        jvm.input().close();
        jvm.awaitSuccess();
    }

    void kill() {
        jvm.requireAlive();
        jvm.close();
    }

    private void listen() {
        // A kill may cut the last line short.
        jvm.output()
                .lines()
                .filter(line -> line.endsWith("}"))
                .forEach(line -> status = Json.read(line, Status.class));
    }
}
