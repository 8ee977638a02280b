package io.sill.apps.query;

import org.apache.kafka.common.utils.Bytes;

/** An input record, whose value is one of {@link Values}. */
public record Event(Bytes key, long timeMs, byte[] value) {}
