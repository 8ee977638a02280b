package io.sill;

import static io.sill.Text.at;
import static io.sill.Text.bytes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sill.SillException.Status;
import io.sill.internal.Groups;
import io.sill.internal.NativePool;

import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

class StoreTest {
    private static final Address KEY = at("key", 5);

    @TempDir Path directory;
    private Pool pool;
    private Store store;
    private Table table;

    @BeforeEach
    void open() {
        pool = Pool.open(Pool.Options.DEFAULT.withWorkers(2).withMappedBytesMax(1));
        store = pool.openStore(directory.resolve("store"));
        table = store.openTable("table");
    }

    @AfterEach
    void close() {
        store.close();
        pool.close();
    }

    private void putAndCheckpoint(long... ids) {
        for (long id : ids) {
            table.put(KEY, bytes("value " + id));
            store.checkpoint(id, bytes("offset " + id));
        }
    }

    private List<String> kept() {
        return store.checkpoints().stream()
                .map(kept -> kept.id() + (kept.isCurrent() ? "* " : " ") + Text.of(kept.metadata()))
                .toList();
    }

    private static void expect(Status status, String text, ThrowingCallable call) {
        assertThatThrownBy(call)
                .hasMessageContaining(text)
                .isInstanceOfSatisfying(
                        SillException.class, e -> assertThat(e.status()).isEqualTo(status));
    }

    @Test
    void onlyAFinishedCheckpointSurvivesAClose() {
        assertThat(store.currentCheckpoint()).isEmpty();
        table.put(KEY, bytes("frozen"));
        Checkpoint first = store.beginCheckpoint(1, bytes("offset"));
        table.put(KEY, bytes("later"));
        store.beginCheckpoint(2, bytes("never finished"));
        first.finish();
        close();
        open();
        assertThat(Text.of(table.get(KEY))).isEqualTo("frozen");
        CheckpointInfo current = store.currentCheckpoint().orElseThrow();
        assertThat(current.metadata()).isEqualTo(bytes("offset"));
        assertThat(current.diskBytes()).isPositive().isEqualTo(store.stats().diskBytes());
    }

    @Test
    void listsRestoresAndCommits() {
        putAndCheckpoint(1, 2, 3);
        table.purge(10);
        store.restore(2);
        assertThat(Text.of(table.get(KEY))).isEqualTo("value 2");
        assertThat(kept()).containsExactly("1 offset 1", "2* offset 2", "3 offset 3");
        putAndCheckpoint(4);
        store.commit(2);
        assertThat(kept()).containsExactly("2 offset 2", "4* offset 4");
        expect(Status.MISSING, "1", () -> store.restore(1));
        table.delete(KEY);
        store.restore();
        assertThat(Text.of(table.get(KEY))).isEqualTo("value 4");
    }

    @Test
    void aRestoreTakesAwayWhatCameAfterIt() {
        table.put(KEY, bytes("value"));
        Checkpoint begun = store.beginCheckpoint(1, bytes(""));
        store.restore();
        expect(Status.GONE, "restored", begun::finish);
        expect(Status.GONE, "table", () -> table.put(KEY, bytes("")));
        assertThat(store.openTable("table", Table.Options.DEFAULT.withRule(Table.Rule.APPEND)))
                .isSameAs(table);
        table.append(KEY, bytes("item"));
        assertThat(Text.rows(table.scan(Range.ALL))).containsExactly("key@5=item");
    }

    @Test
    void anIteratorNeverMixesTheStatesBeforeAndAfterARestore() {
        Table lists = store.openTable("lists", Table.Options.DEFAULT.withRule(Table.Rule.APPEND));
        IntStream.range(0, 5000).forEach(item -> lists.append(KEY, bytes("item")));
        putAndCheckpoint(1);
        for (Iterable<?> all : List.of(lists.scan(Range.ALL), lists.readList(KEY))) {
            Iterator<?> spared = all.iterator();
            spared.next();
            expect(Status.MISSING, "2", () -> store.restore(2));
            assertThat(spared).toIterable().hasSize(4999);
            Iterator<?> ended = all.iterator();
            ended.next();
            store.restore();
            expect(Status.GONE, "restored", () -> ended.forEachRemaining(element -> {}));
            assertThat(all).hasSize(5000);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"caf%C3%A9", "caf%E9", "a+b%20%2541%3F%23"})
    void opensTheVeryDirectoryInAnyLocale(String escapedName) throws IOException {
        Path named = Path.of(URI.create(directory.toUri() + escapedName));
        try (Store made = pool.openStore(named)) {
            made.checkpoint(7, bytes(""));
        }
        assertThat(Files.exists(named.resolve("LOCK"))).isTrue();
        Path relative = Path.of("").toRealPath().relativize(named);
        try (Store opened = pool.openStore(relative)) {
            assertThat(opened.currentCheckpoint().map(CheckpointInfo::id)).contains(7L);
        }
    }

    @Test
    void namesWhatIsWrong() throws IOException {
        putAndCheckpoint(1);
        expect(Status.LOCKED, "store", () -> pool.openStore(store.directory()));
        expect(Status.INVALID, "1", () -> store.checkpoint(1, bytes("")));
        expect(Status.INVALID, "-1", () -> store.restore(-1));
        expect(Status.INVALID, "NUL", () -> store.openTable("a\0b"));
        expect(Status.INVALID, "surrogate", () -> store.openTable("\ud83d"));
        expect(Status.INVALID, "empty", () -> pool.openStore(Path.of("")));
        try (FileSystem zip =
                FileSystems.newFileSystem(directory.resolve("zip"), Map.of("create", true))) {
            expect(Status.INVALID, "file system", () -> pool.openStore(zip.getPath("store")));
        }
        expect(
                Status.INVALID,
                "table",
                () -> store.openTable("table", Table.Options.DEFAULT.withBucketSpan(1)));
        expect(Status.INVALID, "memoryBytes", () -> Pool.open(0));
        expect(Status.LIMIT, "1 MiB", () -> Pool.open(1000));
    }

    @Test
    void refusesAStoreOfManyGroups() {
        Path other = directory.resolve("other");
        try (NativePool host = new NativePool(1 << 20);
                var grouped = host.openStore(other, 8, new Groups(0, 8))) {
            grouped.beginCheckpoint(1).finish();
        }
        expect(Status.INVALID, "group", () -> pool.openStore(other));
    }

    @Test
    void hasTheHeadersFailures() throws IOException {
        String header = Files.readString(Path.of("../../../include/sill/common.h"));
        assertThat(Pattern.compile("SILL_\\w+ = -\\d+").matcher(header).results())
                .map(failure -> failure.group())
                .containsExactlyElementsOf(
                        Arrays.stream(Status.values())
                                .map(status -> "SILL_" + status + " = " + (-1 - status.ordinal()))
                                .toList());
    }
}
