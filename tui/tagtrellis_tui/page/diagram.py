"""The state diagram of a small HMM, as SVG. Points are complex numbers: x + yj."""

import json
from cmath import exp as complex_exp
from html import escape
from math import exp, pi

from tagtrellis import START, STOP
from tagtrellis.transitions import State
from tagtrellis_tui.drawing.styled_text import truncate_text
from tagtrellis_tui.text import escape_control_characters
from tagtrellis_tui.walkthrough.formatting import format_number, format_state
from tagtrellis_tui.walkthrough.presenters.base import Presenter

MAX_LABEL_COUNT = 4
NODE_RADIUS = 32  # in SVG units


def render_state_diagram(presenter: Presenter | None) -> str:
    """Return the SVG state diagram of `presenter.model`, or "" unless it is a bigram HMM with at
    most MAX_LABEL_COUNT labels.
    """
    if presenter is None or len(labels := presenter.model.labels) > MAX_LABEL_COUNT:
        return ""
    if not (transitions := presenter.collect_diagram_transitions()):
        return ""
    states: list[State] = [START, *labels]
    if presenter.trellis.stop is not None:
        states.insert(1 + (len(labels) + 1) // 2, STOP)
    radius = 35 * len(states) + 10
    centers = {
        state: radius * complex_exp(-1j * (pi / 2 + 2 * pi * n / len(states)))
        for n, state in enumerate(states)
    }

    parts = [
        _render_transition(*pair, format_number(exp(score)), centers, pair[::-1] in transitions)
        for pair, score in transitions.items()
    ]
    parts += [_render_state(state, center) for state, center in centers.items()]
    x_distances = [abs(center.real) for center in centers.values()]
    bottom = max(
        point.imag + (NODE_RADIUS + 6 if state is STOP else 90) for state, point in centers.items()
    )
    left, top = -max(x_distances) - 125, -radius - NODE_RADIUS - 6
    description = "; ".join(
        f"{format_state(a)} to {format_state(b)}, {format_number(exp(score))}"
        for (a, b), score in transitions.items()
    )
    return (
        f'<svg class="diagram" role="img" '
        f'aria-label="State diagram: {escape(escape_control_characters(description))}" '
        f'viewBox="{left:.0f} {top:.0f} {-2 * left:.0f} {bottom - top:.0f}">{"".join(parts)}</svg>'
    )


def _render_state(state: State, center: complex) -> str:
    name, css_class = (
        truncate_text(format_state(state), 12),
        "marker" if isinstance(state, sentinel) else "state",
    )
    font_size = min(22.0, 100 / max(len(name), 1))
    return (
        f'<circle class="{css_class}" cx="{center.real:.0f}" cy="{center.imag:.0f}" '
        f'r="{NODE_RADIUS}"/>'
        f'<text {_format_coordinates(center)} font-size="{font_size:.0f}">{escape(name)}</text>'
    )


def _render_transition(
    source: State, target: State, label: str, centers: dict[State, complex], is_bidirectional: bool
) -> str:
    """Return a cubic Bézier arrow from `source` to `target` with the text `label`. A self-
    transition loops away from the centre.
    """
    a, b = centers[source], centers[target]
    if source == target:
        outward_direction = a / abs(a)
        control_1, control_2 = (
            a + 105 * outward_direction * complex_exp(angle) for angle in (-0.55j, 0.55j)
        )
        label_point = a + 98 * outward_direction
    else:
        curve_offset = 0.13j * (b - a) if is_bidirectional else 0j
        control_1, control_2 = a + (b - a) / 3 + curve_offset, b - (b - a) / 3 + curve_offset
        label_point = a + 0.4 * (b - a) + 0.75 * curve_offset
    start_point, end_point = (
        a + NODE_RADIUS * _compute_direction(a, control_1),
        b + NODE_RADIUS * _compute_direction(b, control_2),
    )
    backward_direction = _compute_direction(end_point, control_2)
    arrowhead = [
        end_point,
        end_point + 12 * backward_direction * complex_exp(0.4j),
        end_point + 12 * backward_direction * complex_exp(-0.4j),
    ]
    names = json.dumps(
        [
            escape_control_characters(format_state(source)),
            escape_control_characters(format_state(target)),
        ],
        ensure_ascii=False,
    )
    path_data = (
        f"M{_format_points(start_point)}"
        f"C{_format_points(control_1, control_2, end_point + 8 * backward_direction)}"
    )
    return (
        f'<g data-transition="{escape(names)}"><path d="{path_data}"/>'
        f'<polygon points="{_format_points(*arrowhead)}"/>'
        f"<text {_format_coordinates(label_point)}>{label}</text></g>"
    )


def _compute_direction(source: complex, target: complex) -> complex:
    """Return the unit vector from `source` to `target`."""
    return (target - source) / abs(target - source)


def _format_points(*points: complex) -> str:
    return " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in points)


def _format_coordinates(point: complex) -> str:
    return f'x="{point.real:.0f}" y="{point.imag:.0f}"'
