package io.sill.internal;

import io.sill.SillException;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Uses Sill once, in the class loader or the JVM of a test. It needs no test library. */
public final class Probe implements Function<Path, String> {
    public Probe() {}

    public static void main(String[] arguments) {
        System.out.print(new Probe().apply(Path.of(arguments[0])));
    }

    /** Returns the files that copies of the library are mapped from, one to a line. */
    @Override
    public String apply(Path directory) {
        try (NativePool pool = new NativePool(NativePool.MEMORY_BYTES_MIN);
                NativeStore store = Entries.open(pool, directory)) {
            Entries entries = new Entries(store);
            entries.put("key", "value");
            if (!entries.get("key").equals("value") || !throwsItsOwnException(store)) {
                throw new AssertionError("Sill does not work");
            }
            return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                    .filter(line -> line.contains("libsill-jni"))
                    .map(line -> line.substring(line.indexOf('/')))
                    .distinct()
                    .collect(Collectors.joining("\n"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static boolean throwsItsOwnException(NativeStore store) {
        try {
            store.export(1).close();
            return false;
        } catch (SillException expected) {
            return true;
        }
    }
}
