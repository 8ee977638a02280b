package io.sill.jobs.harness;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;

/** Keeps the largest size that a folder was seen to have. A file with two links counts once. */
final class DiskMeter {
    private final Path folder;
    private long peakBytes;

    DiskMeter(Path folder) {
        this.folder = folder;
    }

    long peakBytes() {
        return peakBytes;
    }

    void sample() throws IOException {
        Map<Object, Long> sizes = new HashMap<>();
        Files.walkFileTree(
                folder,
                new SimpleFileVisitor<>() {
                    @Override
                    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                        if (!isCode(file)) {
                            sizes.put(attributes.fileKey(), attributes.size());
                        }
                        return FileVisitResult.CONTINUE;
                    }

                    @Override
                    public FileVisitResult visitFileFailed(Path file, IOException e)
                            throws IOException {
                        if (e instanceof NoSuchFileException) {
                            return FileVisitResult.CONTINUE;
                        }
                        throw e;
                    }
                });
        peakBytes = Math.max(peakBytes, sizes.values().stream().mapToLong(size -> size).sum());
    }

    /** Flink and the backends unpack libraries beside their state. */
    private static boolean isCode(Path file) {
        String name = file.getFileName().toString();
        return name.endsWith(".jar") || name.endsWith(".so");
    }
}
