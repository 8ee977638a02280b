package io.sill.jars;

import static org.assertj.core.api.Assertions.assertThat;

import io.sill.flink.SillOptions;

import org.apache.flink.configuration.ConfigOption;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.spi.ToolProvider;

/**
 * The lists in api/ are what releases have promised. With SILL_REWRITE=1 in the environment this
 * adds what is new to them. It never takes a line away.
 */
class ApiTest {
    @ParameterizedTest
    @CsvSource({
        "sill-core, io/sill/(?!internal/).*",
        "sill-flink, io/sill/flink/.*",
        "sill-kafka, io/sill/kafka/.*"
    })
    void aJarHasWhatItsListSays(String module, String ownClasses) throws Exception {
        SortedSet<String> actual = signatures(Jars.of(module), ownClasses);
        if (module.equals("sill-flink")) {
            actual.addAll(flinkKeys());
        }
        Path list = Jars.BINDINGS.resolve("api").resolve(module + ".txt");
        SortedSet<String> promised = new TreeSet<>(Files.readAllLines(list));
        if ("1".equals(System.getenv("SILL_REWRITE"))) {
            promised.addAll(actual);
            Files.write(list, promised);
        }
        assertThat(without(promised, actual)).as("promised, but gone or changed").isEmpty();
        assertThat(without(actual, promised))
                .as("public, but not in %s: hide it, or list it with SILL_REWRITE=1", list)
                .isEmpty();
        assertThat(actual).isNotEmpty().noneMatch(line -> line.contains("io.sill.internal"));
    }

    private static List<String> without(SortedSet<String> lines, SortedSet<String> others) {
        return lines.stream().filter(line -> !others.contains(line)).toList();
    }

    /** A line for each public class, and for each of its members that other packages can see. */
    private static SortedSet<String> signatures(Path jar, String ownClasses) throws IOException {
        SortedSet<String> lines = new TreeSet<>();
        String owner = null;
        for (String line : javap(jar, ownClasses).lines().toList()) {
            if (line.endsWith("{")) {
                String name = line.replaceFirst(".*?(?:class|interface) ([\\w.$]+).*", "$1");
                owner = line.startsWith("public") ? name : null;
            }
            if (owner != null && line.matches(" *(public|protected) .*")) {
                String declaration = line.strip().replaceFirst(" ?[{;]$", "");
                lines.add(owner + ": " + declaration.replaceAll("java\\.lang\\.(?=[A-Z])", ""));
            }
        }
        return lines;
    }

    private static String javap(Path jar, String ownClasses) throws IOException {
        List<String> arguments = new ArrayList<>(List.of("-constants", "-cp", jar.toString()));
        try (JarFile file = new JarFile(jar.toFile())) {
            file.stream()
                    .map(JarEntry::getName)
                    .filter(name -> name.matches(ownClasses + "\\.class"))
                    .forEach(name -> arguments.add(name.replaceFirst("\\.class$", "")));
        }
        StringWriter text = new StringWriter();
        PrintWriter out = new PrintWriter(text);
        int status =
                ToolProvider.findFirst("javap")
                        .orElseThrow()
                        .run(out, out, arguments.toArray(String[]::new));
        assertThat(status).as(text.toString()).isZero();
        return text.toString();
    }

    /** Kafka's keys are constants, and so show in the signatures. */
    private static List<String> flinkKeys() throws IllegalAccessException {
        List<String> keys = new ArrayList<>();
        for (Field field : SillOptions.class.getFields()) {
            ConfigOption<?> option = (ConfigOption<?>) field.get(null);
            keys.add("key of " + field.getName() + ": " + option.key());
        }
        return keys;
    }
}
