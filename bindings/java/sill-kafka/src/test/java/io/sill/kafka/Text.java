package io.sill.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.KeyValueIterator;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;

/** Keys and values that are easy to write, and rows that are easy to compare. */
final class Text {
    private Text() {}

    static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    static Bytes key(String text) {
        return Bytes.wrap(bytes(text));
    }

    static String of(byte[] value) {
        return value == null ? null : new String(value, StandardCharsets.UTF_8);
    }

    /** Short, and of the bytes that times start with, so that keys and times often run together. */
    static Bytes randomKey(Random random) {
        byte[] alphabet = {0, 0, 1, -1};
        byte[] key = new byte[random.nextInt(random.nextBoolean() ? 4 : 9)];
        for (int i = 0; i < key.length; i++) {
            key[i] = alphabet[random.nextInt(alphabet.length)];
        }
        return Bytes.wrap(key);
    }

    /** A row by its key, and by its value's size and hash. */
    static String row(Object key, byte[] value) {
        String name =
                key instanceof Windowed<?> windowed
                        ? hex(windowed.key())
                                + "@"
                                + windowed.window().start()
                                + "/"
                                + windowed.window().end()
                        : hex(key);
        return name + "=" + value.length + "#" + Arrays.hashCode(value);
    }

    private static String hex(Object key) {
        return key instanceof Bytes bytes ? HexFormat.of().formatHex(bytes.get()) : key.toString();
    }

    static <K> List<String> rows(KeyValueIterator<K, byte[]> iterator) {
        try (iterator) {
            List<String> rows = new ArrayList<>();
            while (iterator.hasNext()) {
                K peeked = iterator.peekNextKey();
                KeyValue<K, byte[]> next = iterator.next();
                assertThat(next.key).isEqualTo(peeked);
                rows.add(row(next.key, next.value));
            }
            return rows;
        }
    }

    static List<String> values(KeyValueIterator<?, byte[]> iterator) {
        try (iterator) {
            List<String> values = new ArrayList<>();
            iterator.forEachRemaining(row -> values.add(of(row.value)));
            return values;
        }
    }

    static byte[] randomValue(Random random) {
        byte[] value = new byte[random.nextInt(10) == 0 ? 0 : random.nextInt(2000)];
        random.nextBytes(value);
        return value;
    }
}
