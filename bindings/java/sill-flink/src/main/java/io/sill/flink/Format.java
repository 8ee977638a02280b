package io.sill.flink;

import org.apache.flink.runtime.state.IncrementalKeyedStateHandle.HandleAndLocalPath;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.StreamStateHandle;

import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How a restore knows that a checkpoint or native savepoint is Sill's, and one that it can read.
 *
 * <pre>
 * metadata   Flink's own, of the states and their serializers
 * private    Sill's manifest, under the name sill-manifest-vVERSION
 * shared     the files that it lists, under their own names
 * </pre>
 *
 * The version covers what the backend puts in its tables: their names, layouts, keys and values. It
 * is in a name so that it is known before any file is read.
 */
final class Format {
    private static final int VERSION = 1;
    private static final String PREFIX = "sill-manifest-v";
    private static final Pattern NAME = Pattern.compile(PREFIX + "([1-9]\\d{0,8})");

    private Format() {}

    static HandleAndLocalPath label(StreamStateHandle manifest) {
        return HandleAndLocalPath.of(manifest, PREFIX + VERSION);
    }

    /** The handle, whose first private file is then the manifest. */
    static IncrementalRemoteKeyedStateHandle require(KeyedStateHandle handle) throws IOException {
        if (handle instanceof IncrementalRemoteKeyedStateHandle checkpoint
                && !checkpoint.getPrivateState().isEmpty()) {
            Matcher name = NAME.matcher(checkpoint.getPrivateState().get(0).getLocalPath());
            if (name.matches()) {
                requireKnown(Integer.parseInt(name.group(1)));
                return checkpoint;
            }
        }
        throw new IOException(
                "the state is in another backend's own format. To move a job to Sill, take a"
                        + " savepoint in the canonical format and resume from that");
    }

    private static void requireKnown(int version) throws IOException {
        if (version > VERSION) {
            throw new IOException(
                    ("the state has format %d, and this sill-flink reads up to %d. Use a later"
                                    + " release, or a canonical savepoint that one has taken")
                            .formatted(version, VERSION));
        }
    }
}
