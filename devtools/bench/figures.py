"""Measured samples, and whether they meet their goals."""

import json
import statistics
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 or value == int(value) else f"{value:.3g}"


class Figures:
    def __init__(self) -> None:
        self._samples: dict[str, list[float]] = defaultdict(list)
        self._verdicts: dict[str, str] = {}
        self.series: dict[str, list[tuple[float, float]]] = {}  # for the plot

    def add(self, name: str, *values: float) -> None:
        self._samples[name].extend(values)
        if len(values) == 1:
            print(f"  {name}: {_number(values[0])}")

    def median(self, name: str) -> float:
        return statistics.median(self._samples[name])

    def ratio(self, name: str, over: str, under: str) -> None:
        self.add(name, self.median(over) / self.median(under))

    def at_most(self, name: str, limit: float) -> None:
        self._judge(name, f"at most {_number(limit)}", (v <= limit for v in self._samples[name]))

    def at_least(self, name: str, limit: float) -> None:
        self._judge(name, f"at least {_number(limit)}", (v >= limit for v in self._samples[name]))

    def counted_at_most(self, name: str, limit: float) -> None:
        """For a count that cannot be zero, unless the counting is broken."""
        holds = (1 <= value <= limit for value in self._samples[name])
        self._judge(name, f"at most {_number(limit)}", holds)

    def at_most_a_fifth_more(self, small: int, large: int, measures: Iterable[str]) -> None:
        """Compares figures whose names start with the two sizes."""
        for measure in measures:
            name = f"{large:,} over {small:,}: {measure}"
            self.ratio(name, f"{large:,}: {measure}", f"{small:,}: {measure}")
            self.at_most(name, 1.2)

    def near_one(self, name: str, share: float) -> None:
        holds = (abs(value - 1) <= share for value in self._samples[name])
        self._judge(name, f"within {share:.0%} of 1", holds)

    def _judge(self, name: str, goal: str, holds: Iterable[bool]) -> None:
        """A goal is met only if there are samples, and every one meets it."""
        is_met = bool(self._samples[name]) and all(holds)
        self._verdicts[name] = f"{goal}: {'met' if is_met else 'MISSED'}"

    def table(self) -> str:
        rows = ["| Measure | Median | Range | Samples | Goal |", "|---|---|---|---|---|"]
        for name, values in self._samples.items():
            median = _number(statistics.median(values)) if values else ""
            spread = f"{_number(min(values))} to {_number(max(values))}" if values[1:] else ""
            verdict = self._verdicts.get(name, "")
            rows.append(f"| {name} | {median} | {spread} | {len(values)} | {verdict} |")
        return "\n".join(rows)

    def save(self, path: Path) -> None:
        whole = {"samples": self._samples, "goals": self._verdicts, "series": self.series}
        path.write_text(json.dumps(whole, indent=1))
