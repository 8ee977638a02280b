"""Adds up sales by shop and hour in 1 MiB. It is stopped part of the way, and then goes on."""

import tempfile
from collections import Counter
from datetime import UTC, datetime, timedelta

from sillstore import Pool, Store, Sum, Tumbling

SALES = 60_000
BATCH = 2_000
SHOPS = 20_011
OPENING = datetime(2025, 1, 1, tzinfo=UTC)
HOUR = timedelta(hours=1)

Totals = dict[tuple[datetime, str], object]


def sale(number: int) -> tuple[str, datetime, int]:
    """Its shop, time and cents. There are 20,000 in an hour."""
    shop = f"https://example.com/shops/{number * 7919 % SHOPS}"
    return shop, OPENING + number * HOUR / 20_000, number % 1000


def run(directory: str, totals: Totals, stop: int) -> None:
    with Pool(1 << 20, workers=0) as pool, Store(directory, pool) as store:
        hourly = store.windows("hourly", Tumbling(HOUR), Sum(), key=str, time=datetime)
        last = store.current_checkpoint()
        start = int(last.metadata) if last else 0
        spilled = False
        for first in range(start, stop, BATCH):
            end = first + BATCH
            shops, times, cents = zip(*map(sale, range(first, end)), strict=True)
            spills = store.stats().spills
            hourly.add_many(shops, times, cents)
            spilled |= store.stats().spills > spills
            hourly.advance(sale(end)[1])
            # After a restore a pane may come again, so delivering it twice must do no harm.
            totals.update(((pane.start, pane.key), pane.value) for pane in hourly.fire())
            if end % 28_000 == 0:
                store.checkpoint(end, b"%d" % end)
                store.commit(end)
        print(f"Sales {start:,} to {stop:,}; spilled: {spilled}")


def main() -> None:
    totals: Totals = {}
    with tempfile.TemporaryDirectory() as directory:
        run(directory, totals, 34_000)  # It ends without a checkpoint, as a crash would.
        run(directory, totals, SALES)

    expected: Counter[tuple[datetime, str]] = Counter()
    for shop, time, cents in map(sale, range(SALES)):
        expected[time.replace(minute=0, second=0, microsecond=0), shop] += cents
    if totals != dict(expected):
        raise SystemExit("The totals are wrong")
    print(f"All {len(totals):,} totals are right")


if __name__ == "__main__":
    main()
