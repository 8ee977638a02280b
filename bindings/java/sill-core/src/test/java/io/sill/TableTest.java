package io.sill;

import static io.sill.Text.at;
import static io.sill.Text.bytes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;

class TableTest {
    private static final long SPAN = 10;
    private static final Comparator<Address> ORDER =
            Comparator.<Address>comparingLong(address -> Math.floorDiv(address.time(), SPAN))
                    .thenComparing(Address::key, Arrays::compareUnsigned)
                    .thenComparingLong(Address::time)
                    .thenComparing(Address::field, Arrays::compareUnsigned);

    @TempDir Path directory;
    private Store store;

    @BeforeEach
    void open() {
        try (Pool pool = Pool.open(1 << 20)) {
            store = pool.openStore(directory.resolve("store"));
        }
    }

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void matchesASortedMapWhileItSpills() {
        Table table = store.openTable("table", Table.Options.DEFAULT.withBucketSpan(SPAN));
        TreeMap<Address, String> model = new TreeMap<>(ORDER);
        Random random = new Random(1);
        long horizon = Long.MIN_VALUE;
        for (int step = 0; step < 30_000; step++) {
            long now = step / 1000;
            String key = Integer.toString(random.nextInt(500));
            Address address =
                    Address.of(bytes(key), now - random.nextInt(30), new byte[random.nextInt(2)]);
            int choice = random.nextInt(1000);
            if (choice < 700) {
                String value = key.repeat(random.nextInt(100));
                assertThat(table.put(address, bytes(value))).isEqualTo(address.time() >= horizon);
                if (address.time() >= horizon) {
                    model.put(address, value);
                }
            } else if (choice < 800) {
                table.delete(address);
                model.remove(address);
            } else if (choice < 998) {
                assertThat(Text.of(table.get(address))).isEqualTo(model.get(address));
            } else if (choice < 999) {
                table.deleteRange(Range.ALL.withKey(address.key()));
                model.keySet().removeIf(at -> Arrays.equals(at.key(), address.key()));
            } else {
                horizon = now - 25;
                table.purge(horizon);
                model.keySet().removeIf(at -> at.time() < now - 25);
            }
        }
        assertThat(store.stats().spills()).isPositive();
        assertThat(Text.rows(table.scan(Range.ALL))).isEqualTo(rows(model, at -> true));
        assertThat(Text.rows(table.scanBackward(Range.ALL.withKeyPrefix(bytes("12")))))
                .isNotEmpty()
                .isEqualTo(rows(model.descendingMap(), at -> Text.of(at.key()).startsWith("12")));
        assertThat(
                        Text.rows(
                                table.scan(
                                        Range.ALL
                                                .withTimes(8, 12)
                                                .withKeys(bytes("2"), bytes("3")))))
                .isNotEmpty()
                .isEqualTo(
                        rows(model, at -> at.time() >= 8 && at.time() <= 12 && at.key()[0] == '2'));
    }

    private static List<String> rows(Map<Address, String> model, Predicate<Address> isWanted) {
        return model.entrySet().stream()
                .filter(entry -> isWanted.test(entry.getKey()))
                .map(entry -> Text.row(entry.getKey(), entry.getValue()))
                .toList();
    }

    @Test
    void readsALongListInPages() {
        Table table = store.openTable("lists", Table.Options.DEFAULT.withRule(Table.Rule.APPEND));
        List<String> items = IntStream.range(0, 5000).mapToObj(Integer::toString).toList();
        items.forEach(item -> table.append(at("key", 0), bytes(item)));
        List<String> read = new ArrayList<>();
        table.readList(at("key", 0)).forEach(item -> read.add(Text.of(item)));
        assertThat(read).isEqualTo(items);
        assertThat(table.readList(at("absent", 0))).isEmpty();
        table.put(at("key", 0), bytes("only"));
        assertThat(Text.rows(table.scan(Range.ALL))).containsExactly("key@0=only");
        table.purge(1);
        assertThat(table.append(at("key", 0), bytes("late"))).isFalse();
    }

    @Test
    void aKeyMayBeReusedWhileItsRowsAreRead() {
        Table table = store.openTable("lists", Table.Options.DEFAULT.withRule(Table.Rule.APPEND));
        byte[] key = bytes("a");
        table.append(Address.of(key), bytes("item"));
        List<Iterable<?>> reads =
                List.of(
                        table.readList(Address.of(key)),
                        table.scan(Range.ALL.withKey(key)),
                        table.scan(Range.ALL.withKeyPrefix(key)),
                        table.scan(Range.ALL.withKeys(key, bytes("b"))));
        key[0] = 'z';
        assertThat(reads).allSatisfy(read -> assertThat(read).hasSize(1));
    }

    @Test
    void aTimeMajorTableGivesTheEarliestFirst() {
        Table.Options byTime = Table.Options.DEFAULT.withTimeMajor(true);
        Table timers = store.openTable("timers", byTime);
        Table lists = store.openTable("lists", byTime.withRule(Table.Rule.APPEND));
        for (Address address : List.of(at("a", 3), at("b", -1), at("c", 2))) {
            timers.put(address, bytes(""));
            lists.append(address, bytes(""));
        }
        assertThat(Text.rows(timers.earliest(2, 10))).containsExactly("b@-1=", "c@2=");
        assertThat(timers.earliest(2, 1)).extracting(Row::address).containsExactly(at("b", -1));
        assertThat(Text.rows(lists.scan(Range.ALL))).containsExactly("b@-1=", "c@2=", "a@3=");
    }

    @Test
    void threadsMayShareTables() {
        List<Table> tables = List.of(store.openTable("even"), store.openTable("odd"));
        IntStream.range(0, 20_000)
                .parallel()
                .forEach(
                        key -> {
                            Table table = tables.get(key % 2);
                            table.put(at("" + key, 0), bytes("" + key));
                            assertThat(Text.of(table.get(at("" + key, 0)))).isEqualTo("" + key);
                        });
        assertThat(tables).allSatisfy(table -> assertThat(table.scan(Range.ALL)).hasSize(10_000));
    }

    @Test
    void aRefusedCallChangesNothing() {
        Table table = store.openTable("table");
        table.put(at("key", 0), bytes("kept"));
        assertThatThrownBy(() -> table.append(at("key", 0), bytes("item")))
                .isInstanceOf(SillException.class);
        assertThatThrownBy(() -> table.put(at("key", 0), null))
                .isInstanceOf(NullPointerException.class);
        assertThatThrownBy(() -> table.put(Address.of(new byte[(1 << 20) + 1]), bytes("")))
                .hasMessageContaining("past the limit");
        assertThatThrownBy(() -> table.earliest(0, 1)).isInstanceOf(SillException.class);
        assertThatThrownBy(() -> table.earliest(0, -1)).hasMessageContaining("rowsMax");
        assertThat(Text.rows(table.scan(Range.ALL))).containsExactly("key@0=kept");
    }

    @Test
    void goesOnOnceAFailedSpillIsMended() throws IOException {
        Table table = store.openTable("table");
        Path elsewhere = Files.move(store.directory(), directory.resolve("elsewhere"));
        List<Integer> written = new ArrayList<>();
        assertThatThrownBy(
                        () -> {
                            for (int key = 0; key < 100_000; key++) {
                                table.put(at("" + key, 0), new byte[1000]);
                                written.add(key);
                            }
                        })
                .hasMessageContaining(store.directory().toString());
        Files.move(elsewhere, store.directory());
        store.checkpoint(1, bytes(""));
        assertThat(table.scan(Range.ALL)).hasSameSizeAs(written);
    }
}
