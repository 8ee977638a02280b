package io.sill.apps.harness;

import org.apache.kafka.common.utils.Utils;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Runs a command in a folder of its own. However it ends, its child processes end too, and the
 * folder is kept only if it has failed.
 */
public final class Command {
    public interface Body {
        void run(Path folder) throws Exception;
    }

    private final Path folder;
    private boolean failed;
    private boolean ended;

    private Command(Path folder) {
        this.folder = folder;
    }

    public static void run(Body body) throws IOException {
        System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "error");
        Command command = new Command(Files.createTempDirectory("sill-kafka-"));
        Runtime.getRuntime().addShutdownHook(new Thread(command::end));
        try {
            body.run(command.folder);
        } catch (Exception e) {
            command.fail(e);
            System.exit(1);
        }
    }

    private synchronized void fail(Exception cause) {
        if (ended) {
            return;
        }
        failed = true;
        if (!(cause instanceof Failure)) {
            cause.printStackTrace();
        }
        System.err.println("FAILED: " + cause.getMessage());
        System.err.println("The logs and the state are in " + folder);
    }

    private synchronized void end() {
        ended = true;
        ProcessHandle.current().children().forEach(Jvm::kill);
        try {
            if (!failed) {
                Utils.delete(folder.toFile());
            }
        } catch (IOException e) {
            System.err.println("cannot delete " + folder + ": " + e);
        }
    }
}
