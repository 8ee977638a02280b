package io.sill.jobs.nexmark;

import org.apache.flink.api.common.functions.CoGroupFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

import java.time.Duration;

/** The queries. Each takes the span of time that decides how much state it holds. */
final class Queries {
    private static final int SLIDES = 4;

    private Queries() {}

    /** Nexmark 5: the auction with the most bids in each sliding window. */
    static DataStream<Result> hotItems(DataStream<Event> bids, Duration size) {
        return best(
                bids.keyBy(bid -> bid.key)
                        .window(SlidingEventTimeWindows.of(size, size.dividedBy(SLIDES)))
                        .aggregate(new Tally.OfBids(), new BidCount()),
                size.dividedBy(SLIDES));
    }

    /** Nexmark 7: the highest bid of each window. As in its SQL, all bids are kept to the end. */
    static DataStream<Result> highestBid(DataStream<Event> bids, Duration size) {
        return best(
                bids.keyBy(bid -> bid.key)
                        .window(TumblingEventTimeWindows.of(size))
                        .apply(new HighestPrice()),
                size);
    }

    /** Nexmark 8: people who joined and opened an auction in one window. */
    static DataStream<Result> newSellers(DataStream<Event> events, Duration size) {
        DataStream<Event> people = events.filter(event -> event.price % 4 == 0);
        DataStream<Event> auctions = events.filter(event -> event.price % 4 != 0);
        return people.coGroup(auctions)
                .where(person -> person.key)
                .equalTo(auction -> auction.key)
                .window(TumblingEventTimeWindows.of(size))
                .apply(new Pairs());
    }

    /** Nexmark 11: the bids in each session of a bidder. */
    static DataStream<Result> sessions(DataStream<Event> bids, Duration gap) {
        return bids.keyBy(bid -> bid.key)
                .window(EventTimeSessionWindows.withGap(gap))
                .aggregate(new Tally.OfBids(), new BidCount());
    }

    static DataStream<Result> deduplicate(DataStream<Event> events, Duration keep) {
        return events.keyBy(event -> event.key).process(new Deduplicate(keep.toMillis()));
    }

    /** The winner of each window. It carries the hashes of the losers, so all are checked. */
    private static DataStream<Result> best(DataStream<Result> results, Duration slide) {
        return results.keyBy(result -> result.windowEndMs)
                .window(TumblingEventTimeWindows.of(slide))
                .reduce(
                        (a, b) -> {
                            boolean aWins = a.score != b.score ? a.score > b.score : a.key < b.key;
                            Result winner = aWins ? a : b;
                            winner.hash = a.hash + b.hash;
                            return winner;
                        });
    }

    private record BidCount() implements WindowFunction<Tally, Result, Long, TimeWindow> {
        @Override
        public void apply(Long key, TimeWindow window, Iterable<Tally> one, Collector<Result> out) {
            Tally tally = one.iterator().next();
            out.collect(Result.of(window.getEnd(), key, tally.bids, tally.hash()));
        }
    }

    private record HighestPrice() implements WindowFunction<Event, Result, Long, TimeWindow> {
        @Override
        public void apply(
                Long key, TimeWindow window, Iterable<Event> bids, Collector<Result> out) {
            long price = 0;
            long hash = 0;
            for (Event bid : bids) {
                price = Math.max(price, bid.price);
                hash = Hashes.of(hash, bid.hash());
            }
            out.collect(Result.of(window.getEnd(), key, price, hash));
        }
    }

    private record Pairs() implements CoGroupFunction<Event, Event, Result> {
        @Override
        public void coGroup(
                Iterable<Event> people, Iterable<Event> auctions, Collector<Result> out) {
            if (!people.iterator().hasNext()) {
                return;
            }
            // The two sides interleave differently from run to run, but each keeps its order.
            Event person = people.iterator().next();
            long personHash = person.hash();
            for (Event auction : auctions) {
                long hash = Hashes.of(personHash, auction.hash());
                out.collect(Result.of(auction.timeMs, person.key, auction.price, hash));
            }
        }
    }
}
