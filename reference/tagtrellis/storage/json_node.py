"""Validated reading of JSON. Every error names the entry, as in emission["N"]["owl"]."""

import json
from collections import Counter
from collections.abc import Container, Iterator
from math import inf
from typing import Any, NamedTuple, NoReturn

from tagtrellis import validation
from tagtrellis.errors import InputError
from tagtrellis.inference.constraints import SCHEMES

MINUS_INFINITY = "-Infinity"  # JSON has no such number
MAX_MAGNITUDE = 1e100  # no sum of weights under this can overflow


class JsonNode(NamedTuple):
    """A JSON value, with its path in the file as `name`."""

    value: Any
    name: str = ""

    def raise_error(self, problem: str) -> NoReturn:
        raise InputError(f"{self.name or 'the file'} {problem}")

    def require_type(self, expected_type: type, description: str) -> Any:
        if type(self.value) is not expected_type:
            self.raise_error(f"must be {description}, not {format_json_value(self.value)}")
        return self.value

    def get_field(self, key: str) -> JsonNode:
        field_node = JsonNode(
            self.read_object().get(key),
            f"{self.name}[{format_json_value(key)}]" if self.name else key,
        )
        if key not in self.value:
            field_node.raise_error("is missing")
        return field_node

    def read_object(self, keys: Container[str] | None = None) -> dict[str, Any]:
        """Return this JSON object. If `keys` is given, raise InputError for any other key."""
        mapping: dict[str, Any] = self.require_type(dict, "an object")
        if keys is not None:
            for key in mapping:
                if key not in keys:
                    self.get_field(key).raise_error("is not one of the model's labels")
        return mapping

    def iter_fields(self, keys: Container[str] | None = None) -> Iterator[tuple[str, JsonNode]]:
        return ((key, self.get_field(key)) for key in self.read_object(keys))

    def iter_elements(self) -> Iterator[JsonNode]:
        return (
            JsonNode(value, f"{self.name}[{i}]")
            for i, value in enumerate(self.require_type(list, "a list"))
        )

    def read_string(self) -> str:
        return str(self.require_type(str, "a string"))

    def read_strings(self) -> list[str]:
        if set(map(type, self.require_type(list, "a list"))) <= {str}:
            return list(self.value)
        return [element.read_string() for element in self.iter_elements()]

    def read_labels(self) -> list[str]:
        labels = self.read_strings()
        validation.check_label_count(len(labels))
        if not labels:
            self.raise_error("must have at least one label")
        [(label, count)] = Counter(labels).most_common(1)
        if count > 1:
            self.raise_error(f"must list each label once, but repeats {format_json_value(label)}")
        return labels

    def read_scheme(self) -> str | None:
        """Return the validated "scheme" field of this object, or None if it is missing or null."""
        if (scheme := self.read_object().get("scheme")) not in (None, *SCHEMES):
            self.get_field("scheme").raise_error(
                f"is {format_json_value(scheme)}, not one of {', '.join(SCHEMES)} or null"
            )
        return None if scheme is None else str(scheme)

    def read_string_map(self) -> dict[str, str]:
        if set(map(type, self.read_object().values())) <= {str}:
            return self.read_object()
        return {key: field_node.read_string() for key, field_node in self.iter_fields()}

    def read_number(self, minimum: float = -inf, maximum: float = MAX_MAGNITUDE) -> float:
        if self.value in (MINUS_INFINITY, -inf) and minimum == -inf:
            return -inf
        if type(self.value) not in (int, float):
            self.raise_error(f"must be a number, not {format_json_value(self.value)}")
        if not max(minimum, -MAX_MAGNITUDE) <= self.value <= maximum:
            self.raise_error(
                f"is {format_json_value(self.value)}, outside the range {minimum:g} to {maximum:g}"
            )
        return float(self.value)

    def read_number_map(
        self,
        keys: Container[str] | None = None,
        minimum: float = -inf,
        maximum: float = MAX_MAGNITUDE,
    ) -> dict[str, float]:
        lower_bound = max(minimum, -MAX_MAGNITUDE)
        return {
            key: value
            if type(value) is float and lower_bound <= value <= maximum
            else self.get_field(key).read_number(minimum, maximum)
            for key, value in self.read_object(keys).items()
        }


def format_json_value(value: Any) -> str:
    """Return `value` as JSON, truncated to 60 characters."""
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    text = json.dumps(value, ensure_ascii=False, default=repr)
    return text if len(text) <= 60 else text[:59] + "…"


def encode_score(score: float) -> float | str:
    return MINUS_INFINITY if score == -inf else float(score)
