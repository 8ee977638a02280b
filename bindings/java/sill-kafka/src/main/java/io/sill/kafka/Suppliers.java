package io.sill.kafka;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.HeadersBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowStore;

/** Kafka learns from a marker interface on a supplier that its store's values have headers. */
final class Suppliers {
    private Suppliers() {}

    static KeyValueBytesStoreSupplier keyValue(Layout layout) {
        return layout.hasHeaders() ? new KeyValuesWithHeaders(layout) : new KeyValues(layout);
    }

    static WindowBytesStoreSupplier window(Layout layout) {
        return layout.hasHeaders() ? new WindowsWithHeaders(layout) : new Windows(layout);
    }

    static SessionBytesStoreSupplier session(Layout layout) {
        return layout.hasHeaders() ? new SessionsWithHeaders(layout) : new Sessions(layout);
    }

    private abstract static class Base {
        final Layout layout;

        Base(Layout layout) {
            this.layout = layout;
        }

        public String name() {
            return layout.name();
        }

        public String metricsScope() {
            return layout.kind().metricsScope;
        }

        public long segmentIntervalMs() {
            return layout.segmentMs();
        }

        public long retentionPeriod() {
            return layout.retentionMs();
        }
    }

    private static class KeyValues extends Base implements KeyValueBytesStoreSupplier {
        KeyValues(Layout layout) {
            super(layout);
        }

        @Override
        public KeyValueStore<Bytes, byte[]> get() {
            return SillKeyValueStore.of(layout);
        }
    }

    private static class Windows extends Base implements WindowBytesStoreSupplier {
        Windows(Layout layout) {
            super(layout);
        }

        @Override
        public WindowStore<Bytes, byte[]> get() {
            return SillWindowStore.of(layout);
        }

        @Override
        public long windowSize() {
            return layout.windowMs();
        }

        @Override
        public boolean retainDuplicates() {
            return layout.kind() == Layout.Kind.DUPLICATES;
        }
    }

    private static class Sessions extends Base implements SessionBytesStoreSupplier {
        Sessions(Layout layout) {
            super(layout);
        }

        @Override
        public SessionStore<Bytes, byte[]> get() {
            return SillSessionStore.of(layout);
        }
    }

    private static final class KeyValuesWithHeaders extends KeyValues
            implements HeadersBytesStoreSupplier {
        KeyValuesWithHeaders(Layout layout) {
            super(layout);
        }
    }

    private static final class WindowsWithHeaders extends Windows
            implements HeadersBytesStoreSupplier {
        WindowsWithHeaders(Layout layout) {
            super(layout);
        }
    }

    private static final class SessionsWithHeaders extends Sessions
            implements HeadersBytesStoreSupplier {
        SessionsWithHeaders(Layout layout) {
            super(layout);
        }
    }
}
