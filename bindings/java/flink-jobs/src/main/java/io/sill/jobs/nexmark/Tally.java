package io.sill.jobs.nexmark;

import org.apache.flink.api.common.functions.AggregateFunction;

/** A number of bids, and the highest of them. */
public final class Tally {
    public long bids;
    public Event highest;

    long hash() {
        return Hashes.of(bids, highest.hash());
    }

    private Tally add(long moreBids, Event bid) {
        bids += moreBids;
        if (highest == null || outbids(bid, highest)) {
            highest = bid;
        }
        return this;
    }

    /** Ties are broken by content, since sessions merge in no promised order. */
    private static boolean outbids(Event bid, Event other) {
        return bid.price != other.price ? bid.price > other.price : bid.hash() > other.hash();
    }

    static final class OfBids implements AggregateFunction<Event, Tally, Tally> {
        private static final long serialVersionUID = 1;

        @Override
        public Tally createAccumulator() {
            return new Tally();
        }

        @Override
        public Tally add(Event bid, Tally tally) {
            return tally.add(1, bid);
        }

        @Override
        public Tally merge(Tally first, Tally second) {
            return first.add(second.bids, second.highest);
        }

        @Override
        public Tally getResult(Tally tally) {
            return tally;
        }
    }
}
