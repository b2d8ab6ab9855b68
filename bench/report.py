"""The benchmark's output: Markdown tables, the targets, and a chart."""

import math
from dataclasses import dataclass, field
from xml.sax.saxutils import escape

from compare import Ratio, figure


def print_row(*cells: object) -> None:
    print(
        "| "
        + " | ".join(str(cell).replace("|", "\\|").replace("\n", " ") for cell in cells)
        + " |",
        flush=True,
    )


def print_head(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))


@dataclass
class Report:
    targets: list[tuple[str, str, str, bool]] = field(default_factory=list)
    bars: dict[str, float] = field(default_factory=dict)  # shunt's speed over bash's and GNU's.

    def at_least(self, work: str, target: float, measured: Ratio | float | str) -> None:
        self.add(work, f"≥ {target:g}", measured, value_of(measured) >= target)

    def at_most(self, work: str, target: float, measured: Ratio | float | str) -> None:
        self.add(work, f"≤ {target:g}", measured, value_of(measured) <= target)

    def add(self, work: str, target: str, measured: Ratio | float | str, met: bool) -> None:
        self.targets.append(
            (work, target, figure(measured) if isinstance(measured, float) else str(measured), met)
        )

    def print_targets(self) -> None:
        print_head("Targets", "Work", "Target", "Measured", "")
        for work, target, measured, met in self.targets:
            print_row(work, target, measured, "met" if met else "**missed**")

    def chart(self) -> str:
        """Bars on a logarithmic scale, from the line of equal speed."""
        row, origin, decade = 22, 230, 130
        height = row * (len(self.bars) + 2)
        parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="680" height="{height}"'
            ' font-family="sans-serif" font-size="13">',
            '<rect width="100%" height="100%" fill="white"/>',
            '<text x="8" y="18" font-weight="bold">'
            "Times as fast as bash with GNU tools (logarithmic)</text>",
            f'<path d="M{origin} {row + 6}V{height - 6}" stroke="#555"/>',
        ]
        for index, (work, times) in enumerate(self.bars.items(), start=2):
            end, y = origin + decade * math.log10(times), index * row
            parts += [
                f'<text x="8" y="{y + 1}">{escape(work)}</text>',
                f'<path d="M{origin} {y - 4}H{end:.0f}" stroke="#2b6cb0" stroke-width="14"/>',
                f'<text x="{max(origin, end) + 6:.0f}" y="{y + 1}">{figure(times)}</text>',
            ]
        return "\n".join([*parts, "</svg>\n"])


def value_of(measured: Ratio | float | str) -> float:
    if isinstance(measured, str):
        return math.nan
    return measured.median if isinstance(measured, Ratio) else measured
