package io.sill.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle.HandleAndLocalPath;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.hashmap.HashMapStateBackend;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Native savepoints that releases have taken, which every later build must restore whole. */
class FixtureTest {
    private static final Path FIXTURES = Path.of("src/test/fixtures");
    private static final String CONTENTS = "contents.txt";
    private static final String METADATA = "_metadata";
    private static final long SECOND_ROUND_MS = 5000;

    @RegisterExtension final Slot slot = new Slot();
    @TempDir Path directory;

    @ParameterizedTest
    @ValueSource(strings = "format-1")
    void restoresWhatAReleaseWrote(String name) throws Exception {
        expectWhole(unpack(name));
    }

    /** {@code -Dsill.fixture=NEW_FOLDER} keeps what this writes, as the fixture of a new format. */
    @Test
    void restoresWhatThisBuildWrites() throws Exception {
        String kept = System.getProperty("sill.fixture");
        Path fixture = kept != null ? Path.of(kept) : directory.resolve("fixture");
        assertThat(fixture).doesNotExist();
        write(fixture);
        expectWhole(fixture);
    }

    @Test
    void refusesALaterFormat() throws Exception {
        var handle = (IncrementalRemoteKeyedStateHandle) load(unpack("format-1"));
        List<HandleAndLocalPath> files = handle.getPrivateState();
        files.set(0, HandleAndLocalPath.of(files.get(0).getHandle(), "sill-manifest-v2"));
        assertThatThrownBy(() -> slot.open(handle))
                .hasMessageContainingAll("has format 2", "reads up to 1");
    }

    /** It also goes through a checkpoint, as it would in a job that was upgraded. */
    private void expectWhole(Path fixture) throws Exception {
        List<String> contents = Files.readAllLines(fixture.resolve(CONTENTS));
        setClockBetweenTheRoundsExpiries();
        var backend = slot.open(load(fixture));
        Sample restored = new Sample(backend);
        KeyedStateHandle next = new JobManager(directory.resolve("next")).checkpoint(backend);
        assertThat(restored.readAndFire()).isEqualTo(contents);
        assertThat(new Sample(slot.open(next)).readAndFire()).isEqualTo(contents);
    }

    private void setClockBetweenTheRoundsExpiries() {
        slot.now = Sample.TIME_TO_LIVE.toMillis() + SECOND_ROUND_MS / 2;
    }

    private Path unpack(String name) throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(FIXTURES.resolve(name + ".zip"))) {
            copy(zip.getPath("/"), directory.resolve(name));
        }
        return directory.resolve(name);
    }

    private static void copy(Path from, Path to) throws IOException {
        Files.createDirectories(to);
        try (Stream<Path> files = Files.list(from)) {
            for (Path file : files.toList()) {
                Files.copy(file, to.resolve(file.getFileName().toString()));
            }
        }
    }

    private KeyedStateHandle load(Path fixture) throws IOException {
        try (var in = new DataInputStream(Files.newInputStream(fixture.resolve(METADATA)))) {
            CheckpointMetadata metadata =
                    Checkpoints.loadCheckpointMetadata(
                            in, getClass().getClassLoader(), fixture.toString());
            OperatorState operator = metadata.getOperatorStates().iterator().next();
            return operator.getState(0).getManagedKeyedState().iterator().next();
        }
    }

    /** The contents are the heap backend's. A checkpoint between the rounds gives two layers. */
    private void write(Path fixture) throws Exception {
        JobManager manager = new JobManager(directory.resolve("checkpoints"));
        CheckpointableKeyedStateBackend<String> backend = slot.open();
        Sample model =
                new Sample(
                        slot.open(
                                new HashMapStateBackend(),
                                Slot.GROUPS,
                                Slot.ALL_GROUPS,
                                List.of()));
        List<Sample> samples = List.of(new Sample(backend), model);
        for (Sample sample : samples) {
            for (String key : Sample.KEYS) {
                sample.write(key, 0);
            }
        }
        manager.checkpoint(backend);
        slot.now = SECOND_ROUND_MS;
        for (Sample sample : samples) {
            sample.write("", 1);
            sample.delete("a");
            sample.delete("ab");
            sample.write("ab", 1);
        }
        Path savepoints = directory.resolve("savepoints");
        KeyedStateHandle handle = manager.nativeSavepoint(backend, savepoints);
        Path savepoint = savepoints.toFile().listFiles()[0].toPath();
        copy(savepoint, fixture);
        store(handle, fixture);
        setClockBetweenTheRoundsExpiries();
        Files.write(fixture.resolve(CONTENTS), model.readAndFire());
    }

    private static void store(KeyedStateHandle handle, Path fixture) throws IOException {
        OperatorState operator = new OperatorState(null, null, new OperatorID(), 1, Slot.GROUPS);
        operator.putState(0, OperatorSubtaskState.builder().setManagedKeyedState(handle).build());
        try (var out = new DataOutputStream(Files.newOutputStream(fixture.resolve(METADATA)))) {
            Checkpoints.storeCheckpointMetadata(
                    new CheckpointMetadata(1, List.of(operator), List.of()), out);
        }
    }
}
