package io.sill.apps;

import static org.assertj.core.api.Assertions.assertThat;

import io.sill.kafka.SillStores;

import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Properties;

import javax.tools.ToolProvider;

/** What of docs/kafka-streams.md needs no broker. */
class ManualTest {
    @TempDir Path directory;

    @Test
    void theApplicationCompiles() throws IOException {
        String page = Files.readString(Path.of("../../../docs/kafka-streams.md"));
        String code = page.split("```java\n")[1].split("```")[0];
        Path source = Files.writeString(directory.resolve("Clicks.java"), code);
        assertThat(
                        ToolProvider.getSystemJavaCompiler()
                                .run(null, null, null, "-proc:none", "" + source))
                .isZero();
    }

    @Test
    void aProcessorGetsTheStoreThatItIsGiven() {
        Topology topology = new Topology();
        topology.addSource("source", "clicks").addProcessor("my-processor", Count::new, "source");
        topology.addStateStore(
                Stores.keyValueStoreBuilder(
                        SillStores.keyValueStore("totals"), Serdes.String(), Serdes.Long()),
                "my-processor");

        Properties config = new Properties();
        config.put("application.id", "manual");
        config.put("state.dir", directory.toString());
        config.put("default.key.serde", Serdes.StringSerde.class);
        config.put("default.value.serde", Serdes.StringSerde.class);
        try (TopologyTestDriver driver = new TopologyTestDriver(topology, config)) {
            var clicks =
                    driver.createInputTopic(
                            "clicks", new StringSerializer(), new StringSerializer());
            clicks.pipeInput("/home", "");
            clicks.pipeInput("/home", "");
            assertThat(driver.getKeyValueStore("totals").get("/home")).isEqualTo(2L);
            assertThat(directory.resolve("manual/0_0/sill/totals")).isDirectory();
        }
    }

    private static final class Count extends ContextualProcessor<String, String, Void, Void> {
        @Override
        public void process(Record<String, String> click) {
            KeyValueStore<String, Long> totals = context().getStateStore("totals");
            totals.put(click.key(), Objects.requireNonNullElse(totals.get(click.key()), 0L) + 1);
        }
    }
}
