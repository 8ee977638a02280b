package io.sill.kafka;

import io.sill.internal.NativePool;
import io.sill.internal.NativeStore;

import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.state.internals.OffsetCheckpoint;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * A store's files, in {@code sill/NAME} under its task's directory. State is used only with the
 * offsets that were stored with it. Any other is left for the changelog to rebuild, or refused if
 * there is no changelog.
 */
final class StoreDirectory {
    record Opened(NativeStore store, Progress progress) {}

    private static final Logger LOG = LoggerFactory.getLogger(StoreDirectory.class);

    private final Layout layout;
    private final String changelog;
    private final Path task;
    private final Path own;
    private final Path trash;

    /** {@code changelog} is null if the store has none. */
    StoreDirectory(Path task, Layout layout, String changelog) {
        this.layout = layout;
        this.changelog = changelog;
        this.task = task;
        this.own = task.resolve("sill").resolve(layout.name());
        this.trash = task.resolve("sill").resolve("~discarded");
    }

    Path path() {
        return own;
    }

    Opened open(NativePool pool) throws IOException {
        Files.createDirectories(own.getParent());
        Utils.delete(trash.toFile());
        forgetLegacyOffsets();
        takeOverFromRocksDb();
        NativeStore store = openStore(pool);
        try {
            byte[] metadata =
                    store.currentCheckpoint().map(NativeStore.Kept::metadata).orElse(null);
            Progress progress = metadata == null ? Progress.none(layout) : Progress.of(metadata);
            String objection = objectionTo(progress);
            if (objection == null) {
                return new Opened(store, progress);
            }
            store.close();
            discard(own, objection);
            return new Opened(openStore(pool), Progress.none(layout));
        } catch (IOException | RuntimeException e) {
            store.close();
            throw e;
        }
    }

    /**
     * Kafka before 4.3 kept offsets in a file, and hands them to whichever store opens next, even
     * an empty one. So they go before the state that they belong to does.
     */
    private void forgetLegacyOffsets() throws IOException {
        OffsetCheckpoint file = new OffsetCheckpoint(task.resolve(".checkpoint").toFile());
        Map<TopicPartition, Long> offsets = new HashMap<>(file.read());
        if (offsets.keySet().removeIf(at -> at.topic().equals(changelog))) {
            file.write(offsets);
            Utils.flushDir(task);
        }
    }

    private NativeStore openStore(NativePool pool) {
        return pool.openStore(own, Entries.GROUPS.end(), Entries.GROUPS);
    }

    private String objectionTo(Progress progress) {
        if (!progress.encoding().equals(layout.encoding())) {
            return "it holds " + progress.encoding() + ", not " + layout.encoding();
        }
        if (changelog != null && !layout.suits(progress.bucketMs())) {
            return "its buckets were made for another retention";
        }
        // Kafka commits no offset for a store that it has found to be corrupt.
        boolean lostItsPlace =
                progress.logged()
                        && changelog != null
                        && progress.offsets().keySet().stream()
                                .noneMatch(at -> at.topic().equals(changelog));
        return lostItsPlace ? "it has no offset in " + changelog : null;
    }

    /**
     * The side that is not in use may fall so far behind that the changelog forgets deletes which
     * it has missed. So RocksDB's files go, and where they are back, Sill's are the older and go
     * first.
     */
    private void takeOverFromRocksDb() throws IOException {
        Path rocksDb =
                layout.isTimed()
                        ? task.resolve(layout.name())
                        : task.resolve("rocksdb").resolve(layout.name());
        if (layout.isTimed() ? holdsSegments(rocksDb) : Files.exists(rocksDb.resolve("CURRENT"))) {
            if (Files.exists(own)) {
                discard(own, "RocksDB has run since it was written");
            }
            discard(rocksDb, "it holds the state of RocksDB");
            Files.deleteIfExists(task.resolve(layout.name() + ".position"));
        }
    }

    private boolean holdsSegments(Path directory) {
        String[] names = directory.toFile().list();
        Pattern segment = Pattern.compile(Pattern.quote(layout.name()) + "[.:-]\\d+");
        return names != null
                && names.length > 0
                && Arrays.stream(names).allMatch(segment.asMatchPredicate());
    }

    /** It is moved first, so that a crash leaves no part of it in place. */
    private void discard(Path directory, String reason) throws IOException {
        if (changelog == null) {
            throw new ProcessorStateException(
                    ("Store %s cannot use %s, since %s, and has no changelog to be rebuilt from."
                                    + " Go back to the store that wrote it, or delete it to start empty")
                            .formatted(layout.name(), directory, reason));
        }
        LOG.info(
                "Deleting {}, since {}. The store is rebuilt from {}",
                directory,
                reason,
                changelog);
        Files.move(directory, trash);
        Utils.flushDir(directory.getParent());
        Utils.delete(trash.toFile());
    }
}
