/**
 * Sill as the state store of Kafka Streams. Set {@code dsl.store.suppliers.class} to {@link
 * io.sill.kafka.SillStoreSuppliers}, or take single stores from {@link io.sill.kafka.SillStores}.
 * {@link io.sill.kafka.SillConfig} names the settings.
 */
package io.sill.kafka;
