package io.sill.jobs.flights;

import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

import java.time.Duration;

/** Four queries over the flights, which between them use all five kinds of state, and timers. */
public final class WindowJob {
    private WindowJob() {}

    public static void main(String[] arguments) throws Exception {
        Flights files = Flights.fromArguments(arguments);
        var environment = StreamExecutionEnvironment.getExecutionEnvironment();
        DataStream<Flight> flights = files.read(environment);

        DataStream<String> itineraries =
                flights.keyBy(Flight::plane)
                        .window(
                                SlidingEventTimeWindows.of(
                                        Duration.ofDays(7), Duration.ofHours(12)))
                        .apply(new Itinerary())
                        .uid("itineraries");
        DataStream<String> tours =
                flights.keyBy(Flight::plane)
                        .window(EventTimeSessionWindows.withGap(Duration.ofHours(20)))
                        .aggregate(new Miles(), new Line<Long>("tour"))
                        .uid("tours");
        DataStream<String> worstDelays =
                flights.keyBy(Flight::route)
                        .window(TumblingEventTimeWindows.of(Duration.ofDays(1)))
                        .reduce(
                                (a, b) -> b.delayMinutes() > a.delayMinutes() ? b : a,
                                new Line<Flight>("worst"))
                        .uid("worst-delays");
        DataStream<String> visits =
                flights.keyBy(Flight::plane).process(new Visits()).uid("visits");

        files.write(itineraries.union(tours, worstDelays, visits));
        environment.execute("flights");
    }

    /** Lists destinations in the order of arrival, which the backend must keep. */
    private static final class Itinerary
            implements WindowFunction<Flight, String, String, TimeWindow> {
        private static final long serialVersionUID = 1;

        @Override
        public void apply(
                String plane, TimeWindow window, Iterable<Flight> flights, Collector<String> out) {
            var line = new StringBuilder("itinerary " + plane + " " + window.getEnd());
            flights.forEach(flight -> line.append(' ').append(flight.destination()));
            out.collect(line.toString());
        }
    }

    private static final class Miles implements AggregateFunction<Flight, Long, Long> {
        private static final long serialVersionUID = 1;

        @Override
        public Long createAccumulator() {
            return 0L;
        }

        @Override
        public Long add(Flight flight, Long miles) {
            return miles + flight.miles();
        }

        @Override
        public Long merge(Long first, Long second) {
            return first + second;
        }

        @Override
        public Long getResult(Long miles) {
            return miles;
        }
    }

    private record Line<T>(String query) implements WindowFunction<T, String, String, TimeWindow> {
        @Override
        public void apply(
                String key, TimeWindow window, Iterable<T> result, Collector<String> out) {
            out.collect(query + " " + key + " " + window + " " + result.iterator().next());
        }
    }
}
