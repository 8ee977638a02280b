package io.sill.jobs.flights;

import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;

/** A hopping aggregate with a distinct count, a window top-N and an interval join, in Flink SQL. */
public final class SqlJob {
    private static final String QUERY =
            """
            SELECT 'week', plane, CAST(window_end AS STRING),
                   COUNT(DISTINCT destination), SUM(miles)
            FROM TABLE(HOP(TABLE flights, DESCRIPTOR(ts), INTERVAL '1' DAY, INTERVAL '7' DAY))
            GROUP BY plane, window_start, window_end

            UNION ALL

            SELECT 'worst', destination, CAST(window_end AS STRING), place, delayMinutes
            FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY destination, window_start, window_end
                                               ORDER BY delayMinutes DESC) AS place
                  FROM TABLE(TUMBLE(TABLE flights, DESCRIPTOR(ts), INTERVAL '1' DAY)))
            WHERE place <= 3

            UNION ALL

            SELECT 'again', a.plane, a.destination, a.scheduledMs, b.delayMinutes
            FROM flights a JOIN flights b ON a.plane = b.plane
            WHERE a.plane <> '' AND b.ts BETWEEN a.ts + INTERVAL '1' HOUR AND a.ts + INTERVAL '4' DAY
            """;

    private SqlJob() {}

    public static void main(String[] arguments) throws Exception {
        Flights files = Flights.fromArguments(arguments);
        var environment = StreamExecutionEnvironment.getExecutionEnvironment();
        var tables = StreamTableEnvironment.create(environment);
        tables.getConfig().set("table.local-time-zone", "UTC");
        // Without it, operators get new ids at another parallelism, and state cannot be restored.
        tables.getConfig().set("table.exec.uid.generation", "ALWAYS");
        Schema schema =
                Schema.newBuilder()
                        .columnByMetadata("ts", DataTypes.TIMESTAMP_LTZ(3), "rowtime")
                        .watermark("ts", "SOURCE_WATERMARK()")
                        .build();
        tables.createTemporaryView("flights", files.read(environment), schema);
        DataStream<Row> rows = tables.toDataStream(tables.sqlQuery(QUERY));
        files.write(rows.map(Row::toString));
        environment.execute("flights in SQL");
    }
}
