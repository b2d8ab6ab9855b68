"""Timing products in turns on the same work, and ratios with their spread."""

import itertools
import statistics
from collections.abc import Mapping
from dataclasses import dataclass

from products import Failure, Product

ROUNDS = 9
SLOW = 2.0  # A product that takes this many seconds gets one round.
ROUND_SECONDS = 0.02  # Quick lines are repeated to fill this.
MOST_REPEATS = 2000

# Seconds for each round, or why there are none.
Times = list[float] | str

serial = itertools.count()


def variants(line: str, count: int) -> list[str]:
    """No two texts are the same, so that no cache of lines can answer."""
    return [f"{line}\n# {next(serial)}" for _ in range(count)]


def time_all(products: Mapping[str, Product], line: str) -> dict[str, Times]:
    """The first product's answer is the right one."""
    times: dict[str, Times] = {}
    repeats: dict[str, int] = {}
    expected = None
    for name, product in products.items():
        try:
            first = product.run([line])
            expected = expected or first
            if (first.status, first.out) != (expected.status, expected.out):
                times[name] = "wrong answer" if first.status == 0 else "fails"
            elif first.seconds > SLOW:
                times[name] = [first.seconds]
            else:
                warm = product.run([line]).seconds
                repeats[name] = max(1, min(MOST_REPEATS, int(ROUND_SECONDS / warm)))
        except Failure as failure:
            times[name] = str(failure)
    rounds: dict[str, list[float]] = {name: [] for name in repeats}
    for _ in range(ROUNDS):
        for name, count in repeats.items():
            rounds[name].append(products[name].run(variants(line, count)).seconds / count)
    return times | rounds


@dataclass
class Ratio:
    median: float
    low: float
    high: float

    @staticmethod
    def of(values: list[float]) -> "Ratio":
        return Ratio(statistics.median(values), min(values), max(values))

    def __str__(self) -> str:
        return f"{figure(self.median)} ({figure(self.low)}–{figure(self.high)})"


def ratio(above: Times, below: Times) -> Ratio | str:
    if isinstance(above, str):
        return above
    if isinstance(below, str):
        return f"shunt: {below}"
    return Ratio.of([a / b for a, b in zip(itertools.cycle(above), below)])


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}" if value < 1 else f"{value:.1f}"


def duration(times: Times) -> str:
    if isinstance(times, str):
        return times
    seconds = statistics.median(times)
    return f"{figure(seconds * 1e6)} µs" if seconds < 1e-3 else f"{figure(seconds * 1e3)} ms"
