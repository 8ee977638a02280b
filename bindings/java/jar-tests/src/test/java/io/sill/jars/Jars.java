package io.sill.jars;

import java.nio.file.Path;

/** Where the build has left its jars. */
final class Jars {
    static final Path BINDINGS = Path.of("..").toAbsolutePath().normalize();
    static final Path ROOT = BINDINGS.getParent().getParent();

    private Jars() {}

    static Path of(String module) {
        String name = module + "-" + System.getProperty("sill.version") + ".jar";
        return BINDINGS.resolve(module).resolve("target").resolve(name);
    }
}
