"""Eventual consistency, as an undo log over the dictionaries that hold the true state.

Values are replaced and never changed in place, so a stale read is just an older value.
`None` stands for an entry that is absent.
"""

import time
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass
class Change:
    at: float
    lag: float
    before: Any


class History:
    def __init__(self) -> None:
        self._changes: dict[int, dict[str, list[Change]]] = defaultdict(dict)
        self._tables: dict[int, object] = {}  # keeps them alive, so that no id is reused

    def write(self, table: dict[str, T], key: str, value: T | None, lag: float) -> None:
        self._tables[id(table)] = table
        changes = self._changes[id(table)].setdefault(key, [])
        if not lag:  # visible at once, so nothing older may show after it
            for change in changes:
                change.lag = 0
        changes.append(Change(time.monotonic(), lag, table.get(key)))
        if value is None:
            table.pop(key, None)
        else:
            table[key] = value

    def keys(self, table: dict[str, T]) -> list[str]:
        """Every key that the table has or had."""
        return sorted({*table, *self._changes.get(id(table), ())})

    def first_since(self, table: dict[str, T], key: str, moment: float) -> Change | None:
        return next((change for change in self._of(table, key) if change.at > moment), None)

    def first_lagging(self, table: dict[str, T], key: str, lag: float) -> Change | None:
        """The oldest change that is still spreading. Lowering the lag cuts that short."""
        now = time.monotonic()
        return next((c for c in self._of(table, key) if now - c.at < min(c.lag, lag)), None)

    def _of(self, table: dict[str, T], key: str) -> list[Change]:
        return self._changes.get(id(table), {}).get(key, [])
