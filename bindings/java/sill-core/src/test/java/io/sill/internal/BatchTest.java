package io.sill.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sill.SillException;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.ByteArrayOutputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;

class BatchTest {
    @TempDir Path directory;
    private NativePool pool;
    private NativeStore store;

    @BeforeEach
    void open() {
        pool = new NativePool(NativePool.MEMORY_BYTES_MIN);
        store = Entries.open(pool, directory.resolve("store"));
    }

    @AfterEach
    void close() {
        store.close();
        pool.close();
    }

    @Test
    void matchesASortedMapWhileItSpills() {
        Entries entries = new Entries(store);
        TreeMap<String, String> model = new TreeMap<>();
        Random random = new Random(1);
        for (int step = 0; step < 60_000; step++) {
            String key = Integer.toString(random.nextInt(20_000));
            int choice = random.nextInt(1000);
            if (choice < 700) {
                model.put(key, key.repeat(random.nextInt(choice == 0 ? 20_000 : 50)));
                entries.put(key, model.get(key));
            } else if (choice < 800) {
                model.remove(key);
                entries.start(key).delete();
            } else if (choice < 999) {
                assertThat(entries.get(key)).isEqualTo(model.get(key));
            } else {
                model.subMap(key, key + "5").clear();
                entries.batch.deleteRange(
                        keys(Span.before(Entries.bytes(key), Entries.bytes(key + "5"))));
            }
        }
        assertThat(store.stats().spills()).isPositive();
        assertThat(entries.scan(new Scan(NativeRange.ALL))).isEqualTo(rowsOf(model));
        assertThat(
                        entries.scan(
                                new Scan(
                                        keys(Span.prefix(Entries.bytes("12"))),
                                        Scan.Option.BACKWARD)))
                .isEqualTo(rowsOf(model.subMap("12", true, "13", false).descendingMap()));
    }

    private static NativeRange keys(Span keys) {
        return new NativeRange(0, 0, 0, 0, keys, Span.ALL);
    }

    private static List<String> rowsOf(Map<String, String> model) {
        return model.entrySet().stream().map(Object::toString).toList();
    }

    @Test
    void findsTheNextBucket() {
        Batch<Output> batch =
                new Batch<>(store.table("timed", NativeTable.Kind.VALUES, 10), new Output());
        batch.key(0, 25);
        batch.put();
        batch.flush();
        assertThat(batch.table().findBucket(0)).contains(new NativeTable.Bucket(20, 29, 1));
        assertThat(batch.table().findBucket(30)).isEmpty();
    }

    @Test
    void buffersShrinkAgainAfterAHugeValue() {
        Output output = new Output();
        Input input = new Input();
        Batch<Output> batch =
                new Batch<>(store.table("values", NativeTable.Kind.VALUES, 0), output);
        batch.key(0, 0);
        batch.value().write(new byte[5 << 20]);
        batch.put();
        for (int time = 0; time < 3000; time++) {
            batch.key(0, time);
            assertThat(batch.get(input)).isEqualTo(time == 0);
        }
        assertThat(List.of(output.block(), input.block()))
                .allMatch(block -> block.capacity() < 4096);
    }

    @Test
    void readsALongListInPages() throws IOException {
        Entries lists = new Entries(store.table("lists", NativeTable.Kind.LISTS, 0));
        for (int item = 0; item < 10_000; item++) {
            lists.start("list").value().writeInt(item);
            lists.batch.append();
        }
        Rows<Input> rows = new Rows<>(new Input());
        int items = 0;
        do {
            lists.start("list").readList(items, rows);
            for (int row = 0; row < rows.count(); row++) {
                assertThat(rows.value(row).readInt()).isEqualTo(items++);
            }
        } while (rows.hasMore());
        assertThat(items).isEqualTo(10_000);
    }

    @Test
    void writesWhatDataOutputStreamWrites() throws IOException {
        ByteArrayOutputStream expected = new ByteArrayOutputStream();
        Entries entries = new Entries(store);
        for (DataOutput out : List.of(new DataOutputStream(expected), entries.start("").value())) {
            out.writeBoolean(true);
            out.writeShort(-2);
            out.writeChar('é');
            out.writeFloat(1.5f);
            out.writeDouble(-0.0);
            out.writeUTF("\0ü€");
            out.writeBytes("line\r\n");
            out.writeChars("z");
        }
        entries.batch.put();
        Input in = new Input();
        entries.start("").get(in);
        assertThat(in.readRemaining()).isEqualTo(expected.toByteArray());
        entries.start("").get(in);
        assertThat(
                        List.of(
                                in.readBoolean(),
                                in.readUnsignedShort(),
                                in.readChar(),
                                in.readFloat(),
                                in.readDouble(),
                                in.readUTF(),
                                in.readLine()))
                .isEqualTo(List.of(true, 0xFFFE, 'é', 1.5f, -0.0, "\0ü€", "line"));
        assertThatThrownBy(in::readInt).isInstanceOf(EOFException.class);
    }

    @Test
    void refusesABadWriteAtOnceAndKeepsTheOthers() {
        Entries entries = new Entries(store);
        entries.put("kept", "1");
        assertThatThrownBy(() -> entries.put("k".repeat(NativeTable.KEY_SIZE_MAX + 1), ""))
                .hasMessageContaining("a key of 1048577 bytes");
        assertThatThrownBy(() -> entries.batch.key(4, 0)).hasMessageContaining("group 4");
        assertThatThrownBy(() -> entries.start("a").append()).hasMessageContaining("no lists");
        assertThatThrownBy(entries.batch::put).isInstanceOf(IllegalStateException.class);
        entries.start("unfinished").value().writeLong(1);
        assertThat(entries.scan(new Scan(NativeRange.ALL))).containsExactly("kept=1");
    }

    @Test
    void doesNotHideThatWaitingWritesWereLost() throws IOException {
        Entries entries = new Entries(store);
        Files.move(store.directory(), directory.resolve("elsewhere"));
        assertThatThrownBy(
                        () ->
                                IntStream.range(0, 100_000)
                                        .forEach(key -> entries.put("" + key, "v".repeat(100))))
                .isInstanceOfSatisfying(
                        SillException.class,
                        e -> assertThat(e.getMessage()).contains(store.directory().toString()));
        assertThatThrownBy(entries.batch::flush)
                .hasMessageContaining("earlier writes")
                .hasCauseInstanceOf(SillException.class);
    }

    @Test
    void aViewStandsStill() {
        Entries entries = new Entries(store);
        entries.put("a", "old");
        entries.batch.flush();
        try (View view = store.view()) {
            entries.put("a", "new");
            assertThat(entries.get("a")).isEqualTo("new");
            Entries frozen = new Entries(view.table(entries.batch.table()));
            assertThat(frozen.get("a")).isEqualTo("old");
            assertThatThrownBy(() -> frozen.put("a", "")).hasMessageContaining("no writes");
        }
    }

    @Test
    void namesWhatIsWrong() {

        assertThatThrownBy(() -> store.export(7))
                .isInstanceOf(SillException.class)
                .hasMessageContaining("no checkpoint");
        NativePool.Source garbage =
                new NativePool.Source(directory, Entries.bytes("not a manifest"), Entries.GROUPS);
        assertThatThrownBy(
                        () ->
                                pool.importStore(
                                        directory.resolve("new"), Entries.GROUPS, List.of(garbage)))
                .isInstanceOf(SillException.class);
    }
}
