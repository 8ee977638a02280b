package io.sill.jobs.source;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/**
 * A gate worked by another process through three files of a folder, each holding one number. That
 * process writes {@code limit}, and the source writes {@code started} and {@code reached}.
 */
public final class FileGate implements Gate {
    private static final long serialVersionUID = 1;

    private final String folder;
    private long reached = -1;

    public FileGate(String folder) {
        this.folder = folder;
    }

    @Override
    public long limit(long next) {
        if (next != reached) {
            reached = next;
            publish("reached", next);
        }
        try {
            return Long.parseLong(Files.readString(Path.of(folder, "limit")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void started(long next) {
        publish("started", next);
    }

    private void publish(String name, long number) {
        try {
            Path draft = Files.writeString(Path.of(folder, name + ".new"), Long.toString(number));
            Files.move(draft, Path.of(folder, name), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
