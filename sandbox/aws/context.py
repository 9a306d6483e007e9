"""One call's window on its world: reads may be stale, and writes may be dropped."""

from collections.abc import Sequence
from typing import Any, TypeVar, cast

from sandbox.aws.calls import Call
from sandbox.aws.errors import Cause
from sandbox.aws.weather import Weather
from sandbox.aws.world import World

T = TypeVar("T")

_CALM = Weather()


class Context:
    def __init__(
        self,
        world: World,
        call: Call,
        *,
        applies: bool = True,
        fresh: bool = False,
        as_of: float | None = None,
    ) -> None:
        self.world = world
        self.call = call
        self.applies = applies
        self.account = call.caller.account
        self.backstage = call.caller.backstage
        self.params = call.action.params
        self.weather = _CALM if self.backstage else world.weather
        self.stale_because: Cause | None = None
        self._fresh = fresh
        self._as_of = as_of

    def read(self, table: dict[str, T], key: str) -> T | None:
        history, weather = self.world.history, self.weather
        if self._as_of is not None and (change := history.first_since(table, key, self._as_of)):
            self.stale_because = "fault"
            return cast(T | None, change.before)
        change = None if self._fresh else history.first_lagging(table, key, weather.lag_seconds)
        if change and weather.dice.random() < weather.stale_chance:
            self.stale_because = "weather"
            return cast(T | None, change.before)
        return table.get(key)

    def read_all(self, table: dict[str, T]) -> dict[str, T]:
        seen = ((key, self.read(table, key)) for key in self.world.history.keys(table))
        return {key: value for key, value in seen if value is not None}

    def read_field(self, resource: object, name: str) -> Any:
        return self.read(vars(resource), name)

    def find(self, table: dict[str, T], key: str) -> T | None:
        """The resource to act on. A write needs one that is both visible and still there."""
        seen = self.read(table, key)
        return table.get(key) if seen is not None and self.call.action.write else seen

    def write(self, table: dict[str, T], key: str, value: T | None) -> None:
        if self.applies:
            self.world.history.write(table, key, value, self.weather.lag_seconds)

    def write_field(self, resource: object, name: str, value: object) -> None:
        self.write(vars(resource), name, value)

    def page(self, items: Sequence[T], limit: int) -> tuple[Sequence[T], bool]:
        """The first page of the items, and whether more follow."""
        size = max(1, min(limit, self.weather.page_size or limit))
        return items[:size], len(items) > size
