package io.sill;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Addresses that are easy to write, and rows that are easy to compare. */
final class Text {
    private Text() {}

    static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    static String of(byte[] bytes) {
        return bytes == null ? null : new String(bytes, StandardCharsets.UTF_8);
    }

    static Address at(String key, long time) {
        return Address.of(bytes(key), time);
    }

    static String row(Address address, String value) {
        return of(address.key()) + "@" + address.time() + of(address.field()) + "=" + value;
    }

    static List<String> rows(Iterable<Row> rows) {
        List<String> lines = new ArrayList<>();
        rows.forEach(row -> lines.add(row(row.address(), of(row.value()))));
        return lines;
    }
}
