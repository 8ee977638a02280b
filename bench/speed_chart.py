"""Usage: speed_chart.py RESULTS.json CHART.svg

Draws the output of `sill-bench --json`: Sill's speed on each workload, as a multiple of
each peer's. Bars start at 1x on a logarithmic scale, so a loss points left and is as
long as a win by the same factor.
"""

import json
import math
import sys
from dataclasses import dataclass
from html import escape
from pathlib import Path


@dataclass(frozen=True)
class Peer:
    store: str
    name: str
    style: str


PEERS = (
    Peer("rocksdb", "tuned RocksDB", "tuned"),
    Peer("rocksdb-cached", "RocksDB behind a write-back cache", "cached"),
)

TITLE = "Sill's speed as a multiple of RocksDB's"

WIDTH = 760
MARGIN = 24
PLOT_LEFT = 226  # Both edges leave room for the figure at the end of a bar.
PLOT_RIGHT = WIDTH - 66
PLOT_TOP = 132
ROW_HEIGHT = 38
BAR_HEIGHT = 13
BAR_GAP = 2

# The chart has its own background, so it is legible even where the page's theme is not the
# system's. The bars differ in lightness as well as in hue.
STYLE = """
text { font: 13px system-ui, 'Segoe UI', Helvetica, Arial, sans-serif; fill: #1f2328 }
.title { font-size: 18px; font-weight: 600 }
.figure { font-size: 12px }
.strong { font-weight: 700 }
.quiet { fill: #59636e }
.card { fill: #ffffff; stroke: #d1d9e0 }
.behind { fill: #f3f5f7 }
.grid { stroke: #e1e6eb }
.par { stroke: #1f2328; stroke-width: 1.5 }
.tuned { fill: #0b57a4 }
.cached { fill: #d4780a }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc }
  .quiet { fill: #9fa8b2 }
  .card { fill: #0d1117; stroke: #3d444d }
  .behind { fill: #181e26 }
  .grid { stroke: #2a313c }
  .par { stroke: #f0f6fc }
  .tuned { fill: #3584e4 }
  .cached { fill: #ffc266 }
}
"""


@dataclass(frozen=True)
class Workload:
    name: str
    ratios: tuple[float, ...]  # In the order of PEERS.


@dataclass(frozen=True)
class Scale:
    low: float
    high: float

    def x(self, ratio: float) -> float:
        share = math.log(ratio / self.low) / math.log(self.high / self.low)
        return PLOT_LEFT + share * (PLOT_RIGHT - PLOT_LEFT)

    def ticks(self) -> list[float]:
        powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1)
        steps = (1, 2, 5) if self.high / self.low < 10_000 else (1,)
        marks = [step * 10.0**power for power in powers for step in steps]
        return [mark for mark in marks if self.low <= mark <= self.high]


def read_times(records: object) -> dict[str, dict[str, float]]:
    """Nanoseconds for each event, by workload and store."""
    if not isinstance(records, list) or not all(isinstance(each, dict) for each in records):
        raise ValueError("it is not a list of records, as sill-bench --json writes")
    times: dict[str, dict[str, float]] = {}
    for record in records:
        if "workload" not in record:
            continue
        workload, store = str(record["workload"]), str(record.get("store"))
        time = record.get("ns_per_event")
        if not isinstance(time, (int, float)) or not 0 < time < math.inf:
            raise ValueError(f"{workload} on {store} has no ns_per_event above 0")
        if store in times.setdefault(workload, {}):
            raise ValueError(f"{workload} on {store} is there twice")
        times[workload][store] = time
    if not times:
        raise ValueError("it holds no workload")
    return times


def compare(name: str, times: dict[str, float]) -> Workload:
    for store in ("sill", *(peer.store for peer in PEERS)):
        if store not in times:
            raise ValueError(f"{name} was not run on {store}")
    return Workload(name, tuple(times[peer.store] / times["sill"] for peer in PEERS))


def figure(ratio: float) -> str:
    if ratio < 1:
        return f"{min(ratio, 0.99):.2f}×"  # Rounding must not hide a loss.
    return f"{ratio:.1f}×" if ratio < 9.95 else f"{ratio:.0f}×"


def text(x: float, y: float, words: str, style: str = "", anchor: str = "start") -> str:
    styled = f' class="{style}"' if style else ""
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"{styled}>{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, style: str, radius: int = 2) -> str:
    size = f'width="{width:.1f}" height="{height:.1f}" rx="{radius}"'
    return f'<rect x="{x:.1f}" y="{y:.1f}" {size} class="{style}"/>'


def upright(x: float, bottom: float, style: str) -> str:
    return f'<path d="M{x:.1f} {PLOT_TOP}V{bottom}" class="{style}"/>'


def heading() -> list[str]:
    shapes = [
        text(MARGIN, 38, TITLE, "title"),
        text(MARGIN, 59, "Events per second of wall time, on a logarithmic scale", "quiet"),
    ]
    for index, peer in enumerate(PEERS):
        x = MARGIN + 200 * index
        shapes.append(box(x, 77, BAR_HEIGHT, BAR_HEIGHT, peer.style))
        shapes.append(text(x + 20, 88, f"against {peer.name}"))
    return shapes


def axis(scale: Scale, bottom: float) -> list[str]:
    par = scale.x(1)
    left = PLOT_LEFT - 46
    shapes = [
        box(left, PLOT_TOP, par - left, bottom - PLOT_TOP, "behind", radius=0),
        text(par - 10, PLOT_TOP - 9, "← Sill is slower", "quiet", "end"),
        text(par + 10, PLOT_TOP - 9, "Sill is faster →", "quiet"),
    ]
    for tick in scale.ticks():
        style = "strong" if tick == 1 else "quiet"
        shapes.append(upright(scale.x(tick), bottom, "grid"))
        shapes.append(text(scale.x(tick), bottom + 19, f"{tick:g}×", style, "middle"))
    return shapes


def row(workload: Workload, scale: Scale, top: float) -> list[str]:
    shapes = [text(MARGIN, top + ROW_HEIGHT / 2 + 4, workload.name)]
    y = top + (ROW_HEIGHT + BAR_GAP - len(PEERS) * (BAR_HEIGHT + BAR_GAP)) / 2
    for peer, ratio in zip(PEERS, workload.ratios):
        left, right = sorted((scale.x(1), scale.x(ratio)))
        shapes.append(box(left, y, right - left, BAR_HEIGHT, peer.style))
        x, anchor = (left - 5, "end") if ratio < 1 else (right + 5, "start")
        shapes.append(text(x, y + BAR_HEIGHT - 2, figure(ratio), "figure", anchor))
        y += BAR_HEIGHT + BAR_GAP
    return shapes


def description(workloads: list[Workload]) -> str:
    """All that the chart shows, for those who cannot see it."""
    peers = " and then ".join(peer.name for peer in PEERS)
    rows = (f"{each.name}: {' and '.join(map(figure, each.ratios))}." for each in workloads)
    return f"Against {peers}. Below 1×, Sill is slower. {' '.join(rows)}"


def draw(workloads: list[Workload]) -> str:
    ratios = [ratio for workload in workloads for ratio in workload.ratios]
    scale = Scale(min(0.5, *ratios), max(2.0, *ratios))
    bottom = PLOT_TOP + ROW_HEIGHT * len(workloads)
    height = bottom + 38
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
        f' viewBox="0 0 {WIDTH} {height}" role="img" aria-labelledby="title description">',
        f'<title id="title">{escape(TITLE)}</title>',
        f'<desc id="description">{escape(description(workloads))}</desc>',
        f"<style>{STYLE}</style>",
        box(0.5, 0.5, WIDTH - 1, height - 1, "card", radius=8),
        *heading(),
        *axis(scale, bottom),
    ]
    for index, workload in enumerate(workloads):
        lines += row(workload, scale, PLOT_TOP + ROW_HEIGHT * index)
    return "\n".join([*lines, upright(scale.x(1), bottom, "par"), "</svg>\n"])


def main(results: Path, chart: Path) -> None:
    try:
        times = read_times(json.loads(results.read_bytes()))
        workloads = [compare(name, by_store) for name, by_store in times.items()]
        workloads.sort(key=lambda workload: workload.ratios, reverse=True)
        chart.write_text(draw(workloads), encoding="utf-8")
    except (OSError, ValueError) as error:
        sys.exit(f"cannot chart {results}: {error}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
