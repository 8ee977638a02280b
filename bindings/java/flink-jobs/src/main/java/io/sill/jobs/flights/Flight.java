package io.sill.jobs.flights;

import java.time.Instant;

/** A row of demo/flights.csv.gz. A cancelled flight has a delay of zero. */
public record Flight(
        long scheduledMs,
        String carrier,
        String plane,
        String origin,
        String destination,
        int delayMinutes,
        int miles) {

    static Flight parse(String line) {
        String[] fields = line.split(",", -1);
        return new Flight(
                Instant.parse(fields[0]).toEpochMilli(),
                fields[1],
                fields[3],
                fields[4],
                fields[5],
                fields[6].isEmpty() ? 0 : Integer.parseInt(fields[6]),
                Integer.parseInt(fields[8]));
    }

    String route() {
        return origin + "-" + destination;
    }
}
