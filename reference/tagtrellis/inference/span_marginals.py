"""The probability that a labelling has one exact span: this type, this start and this end.

It is the summed weight of the paths that open the span at its start, continue it to its last
word, and do not continue it further, over Z. The paths before and after it are already summed
in α and β, so only the span's own columns are visited:

    p(span) = Σ exp(α_start-1[p] + the span's transitions and emissions + β_end[n]) / Z
                                                                                    (span-marginal)
>>> from math import inf, log
>>> from tagtrellis import forward_backward, trellis_from_scores
>>> trellis = trellis_from_scores(["O", "B-x", "I-x"], [[0, log(3), -inf], [0, -inf, 0]])
>>> round(compute_span_probability(forward_backward(trellis), Span("x", 0, 2)), 3)  # 3·1 / (4·2)
0.375
"""

from math import exp

from tagtrellis.inference.forward_backward import Posterior
from tagtrellis.inference.log_space import log_sum_exp
from tagtrellis.spans import Span, continues_span, parse_label
from tagtrellis.transitions import Scores, State
from tagtrellis.trellis import START, Trellis


def compute_span_probability(posterior: Posterior, span: Span) -> float:
    """Return equation (span-marginal) for `span`, as defined by `find_spans`, under `posterior`."""
    trellis = posterior.trellis
    column: Scores = posterior.alpha[span.start - 1] if span.start else {START: 0.0}
    for i in range(span.start, span.end):
        next_column = _advance_column(trellis, column, i, is_continuation=i > span.start)
        column = {
            y: s for y, s in next_column.items() if _has_span_type(_parse_state(trellis, y), span)
        }
    if span.end == len(trellis):
        path_scores = [score + trellis.get_stop_score(y) for y, score in column.items()]
    else:
        next_column = _advance_column(trellis, column, span.end, is_continuation=False)
        path_scores = [score + posterior.beta[span.end][n] for n, score in next_column.items()]
    return min(exp(log_sum_exp(path_scores) - posterior.log_partition), 1.0)  # (span-marginal)


def _advance_column(trellis: Trellis, column: Scores, i: int, is_continuation: bool) -> Scores:
    """Return the forward column at `i` from `column`, over only the edges for which
    `continues_span` equals `is_continuation`.
    """
    transition, parsed_states = trellis.into(i), {p: _parse_state(trellis, p) for p in column}
    next_column = {}
    for y, emission in trellis.emission[i].items():
        parsed_state = _parse_state(trellis, y)
        edge_scores = [
            column[p] + transition[p][y]
            for p in column
            if continues_span(parsed_states[p], parsed_state) == is_continuation
        ]
        next_column[y] = log_sum_exp(edge_scores) + emission
    return next_column


def _parse_state(trellis: Trellis, state: State) -> tuple[str, str]:
    return parse_label(state if state is START else trellis.label(state))


def _has_span_type(parsed_label: tuple[str, str], span: Span) -> bool:
    return parsed_label[0] != "O" and parsed_label[1] == span.type
