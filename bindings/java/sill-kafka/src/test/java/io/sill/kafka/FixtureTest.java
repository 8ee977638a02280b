package io.sill.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sill.internal.NativePool;
import io.sill.internal.NativeStore;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.query.Position;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Store directories that releases have written, which every later build must open whole. Stored
 * fixtures hold these layouts and rows, so they can be added to but never changed.
 */
class FixtureTest {
    private static final Path FIXTURES = Path.of("src/test/fixtures");
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final long TIME = 7_200_000;
    private static final long INPUT_OFFSET = 17;
    private static final long CHANGELOG_OFFSET = 41;
    private static final Bytes SHORT = Text.key("b");
    private static final Bytes LONG = Text.key("ab");
    private static final Bytes DELETED = Text.key("deleted");

    private enum Sample {
        KEY_VALUES(Layout.keyValue(Task.STORE, DslStoreFormat.TIMESTAMPED)) {
            @Override
            void write(StateStore opened) {
                SillKeyValueStore store = (SillKeyValueStore) opened;
                List.of(SHORT, LONG, DELETED).forEach(key -> store.put(key, key.get()));
                store.put(Text.key(""), new byte[0]);
                store.delete(DELETED);
            }

            @Override
            void check(StateStore opened) {
                SillKeyValueStore store = (SillKeyValueStore) opened;
                assertThat(Text.values(store.all())).containsExactly("", "ab", "b");
                assertThat(Text.of(store.get(LONG))).isEqualTo("ab");
            }
        },
        WINDOWS(Layout.window(Task.STORE, DslStoreFormat.HEADERS, HOUR, MINUTE, false, true)) {
            @Override
            void write(StateStore opened) {
                SillWindowStore store = (SillWindowStore) opened;
                store.put(SHORT, Text.bytes("expired"), 0);
                store.put(SHORT, Text.bytes("earlier"), TIME - 600_000);
                List.of(SHORT, LONG, DELETED).forEach(key -> store.put(key, key.get(), TIME));
                store.put(DELETED, null, TIME);
            }

            @Override
            void check(StateStore opened) {
                SillWindowStore store = (SillWindowStore) opened;
                store.put(LONG, Text.bytes("too late for the stream time"), 1);
                assertThat(Text.values(store.fetch(SHORT, 0, TIME)))
                        .containsExactly("earlier", "b");
                assertThat(Text.of(store.fetch(LONG, TIME))).isEqualTo("ab");
                assertThat(Text.values(store.all())).containsExactly("earlier", "ab", "b");
            }
        },
        DUPLICATES(Layout.window(Task.STORE, DslStoreFormat.PLAIN, HOUR, MINUTE, true, false)) {
            @Override
            void write(StateStore opened) {
                SillWindowStore store = (SillWindowStore) opened;
                List.of("1", "2").forEach(value -> store.put(SHORT, Text.bytes(value), TIME));
            }

            @Override
            void check(StateStore opened) {
                SillWindowStore store = (SillWindowStore) opened;
                store.put(SHORT, Text.bytes("3"), TIME);
                assertThat(Text.values(store.all())).containsExactly("1", "2", "3");
            }
        },
        SESSIONS(Layout.session(Task.STORE, DslStoreFormat.PLAIN, HOUR, true)) {
            @Override
            void write(StateStore opened) {
                SillSessionStore store = (SillSessionStore) opened;
                store.put(session(SHORT, TIME - 9, TIME - 5), Text.bytes("earlier"));
                for (Bytes key : List.of(SHORT, LONG, DELETED)) {
                    store.put(session(key, TIME - 2, TIME), key.get());
                }
                store.remove(session(DELETED, TIME - 2, TIME));
            }

            @Override
            void check(StateStore opened) {
                SillSessionStore store = (SillSessionStore) opened;
                assertThat(Text.values(store.fetch(SHORT))).containsExactly("earlier", "b");
                assertThat(Text.of(store.fetchSession(LONG, TIME - 2, TIME))).isEqualTo("ab");
                assertThat(Text.values(store.findSessions(0, TIME)))
                        .containsExactly("earlier", "ab", "b");
            }
        };

        final Layout layout;

        Sample(Layout layout) {
            this.layout = layout;
        }

        abstract void write(StateStore opened);

        abstract void check(StateStore opened);

        Task<StateStore> open(Path root) {
            StateStore store =
                    switch (layout.kind()) {
                        case KEY_VALUES -> SillKeyValueStore.of(layout);
                        case WINDOWS, DUPLICATES -> SillWindowStore.of(layout);
                        case SESSIONS -> SillSessionStore.of(layout);
                    };
            return new Task<>(root, store, Map.of());
        }

        Path folderIn(Path fixture) {
            return fixture.resolve(name().toLowerCase(Locale.ROOT).replace('_', '-'));
        }

        private static Windowed<Bytes> session(Bytes key, long start, long end) {
            return new Windowed<>(key, new SessionWindow(start, end));
        }
    }

    @TempDir Path directory;

    @ParameterizedTest
    @ValueSource(strings = "format-1")
    void opensWhatAReleaseWrote(String name) throws IOException {
        try (FileSystem zip = openZip(name)) {
            expectWhole(zip.getPath("/"));
        }
    }

    /** {@code -Dsill.fixture=NEW_FOLDER} keeps what this writes, as the fixture of a new format. */
    @Test
    void opensWhatThisBuildWrites() throws IOException {
        String kept = System.getProperty("sill.fixture");
        Path fixture = kept != null ? Path.of(kept) : directory.resolve("fixture");
        assertThat(fixture).doesNotExist();
        for (Sample sample : Sample.values()) {
            Path root = directory.resolve("written " + sample);
            try (Task<StateStore> task = sample.open(root)) {
                task.process(INPUT_OFFSET);
                sample.write(task.store);
                task.commit(CHANGELOG_OFFSET);
            }
            copy(storeIn(root), sample.folderIn(fixture));
        }
        expectWhole(fixture);
    }

    @Test
    void refusesALaterFormatAndLeavesItAlone() throws IOException {
        Path store = storeIn(directory);
        try (FileSystem zip = openZip("format-1")) {
            copy(Sample.KEY_VALUES.folderIn(zip.getPath("/")), store);
        }
        try (NativePool pool = new NativePool(NativePool.MEMORY_BYTES_MIN);
                NativeStore later = pool.openStore(store, Entries.GROUPS.end(), Entries.GROUPS)) {
            later.beginCheckpoint(later.currentId() + 1, new byte[] {2}).finish();
        }
        String[] files = store.toFile().list();
        assertThatThrownBy(() -> Sample.KEY_VALUES.open(directory))
                .isInstanceOf(ProcessorStateException.class)
                .hasMessageContainingAll(store.toString(), "has format 2", "reads up to 1");
        assertThat(store.toFile().list()).containsExactlyInAnyOrder(files);
    }

    /** A store that could not use its files would start empty, and at offset 0. */
    private void expectWhole(Path fixture) throws IOException {
        for (Sample sample : Sample.values()) {
            Path root = directory.resolve("copied " + sample);
            copy(sample.folderIn(fixture), storeIn(root));
            try (Task<StateStore> task = sample.open(root)) {
                assertThat(task.restoresFrom()).as("%s", sample).isEqualTo(CHANGELOG_OFFSET + 1);
                assertThat(task.store.getPosition())
                        .isEqualTo(
                                Position.emptyPosition().withComponent("input", 0, INPUT_OFFSET));
                sample.check(task.store);
            }
        }
    }

    private static FileSystem openZip(String name) throws IOException {
        return FileSystems.newFileSystem(FIXTURES.resolve(name + ".zip"));
    }

    private static Path storeIn(Path root) {
        return Task.directoryIn(root).resolve("sill").resolve(Task.STORE);
    }

    private static void copy(Path from, Path to) throws IOException {
        Files.createDirectories(to);
        try (Stream<Path> files = Files.list(from)) {
            for (Path file : files.toList()) {
                Files.copy(file, to.resolve(file.getFileName().toString()));
            }
        }
    }
}
