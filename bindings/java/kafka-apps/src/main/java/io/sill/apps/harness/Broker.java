package io.sill.apps.harness;

import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.BytesSerializer;
import org.apache.kafka.common.utils.Bytes;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;

/** A Kafka broker that is its own KRaft controller, in a child JVM that listens on loopback. */
public final class Broker implements AutoCloseable {
    private static final String HOST = "127.0.0.1";
    private static final String PROPERTIES =
            """
            process.roles=broker,controller
            node.id=1
            listeners=PLAINTEXT://%1$s:%2$d,CONTROLLER://%1$s:%3$d
            controller.listener.names=CONTROLLER
            controller.quorum.voters=1@%1$s:%3$d
            log.dirs=%4$s
            log.retention.ms=-1
            log.segment.delete.delay.ms=1000
            log.cleaner.dedupe.buffer.size=8388608
            log.cleaner.backoff.ms=3600000
            offsets.topic.num.partitions=1
            offsets.topic.replication.factor=1
            transaction.state.log.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            group.initial.rebalance.delay.ms=0
            group.min.session.timeout.ms=1000
            """;

    private final String address;
    private final Jvm jvm;
    private final Admin admin;

    /** A port of 0 picks a free one. */
    public Broker(Path folder, int port) throws Exception {
        Path log = folder.resolve("broker.log");
        Path properties = folder.resolve("broker.properties");
        int clientPort;
        try (ServerSocket clients = reserve(port);
                ServerSocket controller = reserve(0)) {
            clientPort = clients.getLocalPort();
            Files.writeString(
                    properties,
                    PROPERTIES.formatted(
                            HOST, clientPort, controller.getLocalPort(), folder.resolve("topics")));
        }
        String id = "--cluster-id=" + Uuid.randomUuid();
        new Jvm(log, Jvm.LIGHT, "kafka.tools.StorageTool", "format", id, "-c", "" + properties)
                .awaitSuccess();
        jvm = new Jvm(log, Jvm.LIGHT, "kafka.Kafka", properties.toString());
        Wait.until("the broker listens", () -> listens(clientPort));
        address = HOST + ":" + clientPort;
        admin = Admin.create(Map.of("bootstrap.servers", address));
        admin.listTopics().names().get();
    }

    public String address() {
        return address;
    }

    public Admin admin() {
        return admin;
    }

    public void createTopic(String name, int partitions)
            throws ExecutionException, InterruptedException {
        admin.createTopics(List.of(new NewTopic(name, partitions, (short) 1))).all().get();
    }

    public Producer<Bytes, byte[]> producer() {
        return new KafkaProducer<>(
                Map.of("bootstrap.servers", address, "max.in.flight.requests.per.connection", 1),
                new BytesSerializer(),
                new ByteArraySerializer());
    }

    @Override
    public void close() {
        admin.close();
        jvm.close();
    }

    private static ServerSocket reserve(int port) {
        try {
            return new ServerSocket(port, 1, InetAddress.getByName(HOST));
        } catch (IOException e) {
            throw new Failure("cannot listen on " + HOST + ":" + port + ": " + e.getMessage());
        }
    }

    private boolean listens(int port) {
        jvm.requireAlive();
        try (Socket socket = new Socket(HOST, port)) {
            return socket.isConnected();
        } catch (IOException e) {
            return false;
        }
    }
}
