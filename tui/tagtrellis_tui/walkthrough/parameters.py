"""A model's parameters as tables, and edits of single parameters."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from math import isclose
from typing import NamedTuple

from tagtrellis_tui.drawing.grid import Key
from tagtrellis_tui.walkthrough.formatting import format_state

TRANSITION, EMISSION, WEIGHTS = "transition", "emission", "weights"
TABLE_TITLES = {
    TRANSITION: "Transitions · p(column | row)",
    EMISSION: "Emissions · p(word | row)",
    WEIGHTS: "Weights",
}


class ParameterId(NamedTuple):
    table: str
    row: Key
    column: Key


class Edit(NamedTuple):
    parameter: ParameterId
    value: float  # a probability or a weight


class ParameterTable(NamedTuple):
    name: str
    rows: Mapping[Key, str]
    columns: Sequence[Key]
    get_value: Callable[[Key, Key], float]

    def iter_parameters(self) -> Iterator[ParameterId]:
        return (ParameterId(self.name, *key) for key in product(self.rows, self.columns))

    def format_parameter(self, parameter: ParameterId) -> str:
        if self.name == WEIGHTS:
            return f"the weight of “{self.rows[parameter.row]}” for {parameter.column}"
        return f"p({format_state(parameter.column)} | {self.rows[parameter.row]})"


def find_old_value(old_table: ParameterTable, row: Key, column: Key, value: float) -> float | None:
    """Return the entry of `old_table` at `row` and `column` if it differs from `value`, or None."""
    if old_table.name == WEIGHTS and column not in old_table.columns:
        return None  # a reloaded file may have a new label
    old_value = old_table.get_value(row, column)
    return None if isclose(old_value, value) else old_value


def adjust_value(table_name: str, value: float, direction: int) -> float:
    """Return `value` changed by one increment in `direction`, which is 1 or -1.

    The increment is 0.5 for a weight and 0.05 for a probability. A probability below 0.05 is
    doubled or halved.
    """
    if table_name == WEIGHTS:
        return round(value + 0.5 * direction, 9)
    if 0 < round(value, 9) < 0.05:
        return min(value * 2.0**direction, 0.05)
    return min(max(round(value + 0.05 * direction, 9), 0.0), 1.0)
