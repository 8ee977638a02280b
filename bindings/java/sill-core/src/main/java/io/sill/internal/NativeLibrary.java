package io.sill.internal;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/**
 * Loads the library that is inside the jar. Each class loader unpacks a copy under a name of its
 * own, since the JVM gives one file to one loader only, and deletes it once it is loaded.
 */
public final class NativeLibrary {
    /** The system property that names the first directory to try. */
    static final String DIRECTORY_PROPERTY = "sill.native.dir";

    private static volatile boolean loaded;

    private NativeLibrary() {}

    /**
     * Loads the library unless it is loaded. The other classes call this themselves, so a host
     * needs it only to offer directories, which are tried before the usual temporary ones.
     *
     * @throws UnsatisfiedLinkError with the reason for each directory, if none would do
     */
    public static void load(Path... directories) {
        if (!loaded) {
            loadOnce(directories);
        }
    }

    private static synchronized void loadOnce(Path... offered) {
        if (loaded) {
            return;
        }
        URL library = find();
        StringBuilder reasons = new StringBuilder();
        for (String directory : directoriesToTry(offered)) {
            try {
                loadFrom(library, Path.of(directory));
                loaded = true;
                return;
            } catch (IOException | InvalidPathException | UnsatisfiedLinkError e) {
                reasons.append("\n  ").append(directory).append(": ").append(e);
            }
        }
        throw new UnsatisfiedLinkError(
                "Cannot load Sill's native library. Set -D"
                        + DIRECTORY_PROPERTY
                        + " to a directory where files can be written and executed. Tried:"
                        + reasons);
    }

    private static URL find() {
        String platform =
                System.getProperty("os.name").toLowerCase(Locale.ROOT)
                        + "-"
                        + System.getProperty("os.arch");
        URL library = NativeLibrary.class.getResource("native/" + platform + "/libsill-jni.so");
        if (library == null) {
            throw new UnsatisfiedLinkError(
                    "This jar of Sill was not built for "
                            + platform
                            + ". Sill runs on 64-bit Linux.");
        }
        return library;
    }

    private static List<String> directoriesToTry(Path... offered) {
        List<String> directories = new ArrayList<>();
        directories.add(System.getProperty(DIRECTORY_PROPERTY));
        for (Path directory : offered) {
            directories.add(directory.toString());
        }
        directories.add(System.getProperty("java.io.tmpdir"));
        directories.add("/dev/shm");
        directories.add(System.getProperty("user.home"));
        directories.add(System.getProperty("user.dir"));
        return directories.stream().filter(Objects::nonNull).distinct().toList();
    }

    private static void loadFrom(URL library, Path directory) throws IOException {
        Path copy = Files.createTempFile(directory, "libsill-jni-", ".so");
        try {
            try (InputStream in = library.openStream();
                    OutputStream out = Files.newOutputStream(copy)) {
                in.transferTo(out);
            }
            System.load(copy.toAbsolutePath().toString());
        } finally {
            if (!copy.toFile().delete()) {
                copy.toFile().deleteOnExit();
            }
        }
    }
}
