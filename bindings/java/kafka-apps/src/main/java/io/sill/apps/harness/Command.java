package io.sill.apps.harness;

import org.apache.kafka.common.utils.Utils;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs a command in a folder of its own, which is kept only if the command fails. */
public final class Command {
    public interface Body {
        void run(Path folder) throws Exception;
    }

    private Command() {}

    public static void run(Body body) throws IOException {
        System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "error");
        Path folder = Files.createTempDirectory("sill-kafka-");
        try {
            body.run(folder);
        } catch (Failure failure) {
            fail(failure.getMessage(), folder);
        } catch (Exception e) {
            e.printStackTrace();
            fail(e.toString(), folder);
        }
        Utils.delete(folder.toFile());
    }

    private static void fail(String message, Path folder) {
        System.err.println("FAILED: " + message + "\nThe logs and the state are in " + folder);
        System.exit(1);
    }
}
