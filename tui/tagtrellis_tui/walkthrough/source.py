"""Source listings of the reference's functions, read from the installed package.

A step identifies its statements by equation label. In the reference, such a statement ends in a
comment like `# (viterbi-step)`.
"""

import inspect
import textwrap
from collections.abc import Callable
from enum import Enum
from functools import cache, lru_cache
from typing import Any, NamedTuple

from tagtrellis import backward, forward, log_partition, pinned, train_hmm, viterbi
from tagtrellis.inference.decoders import decode
from tagtrellis.inference.forward_backward import Posterior
from tagtrellis.inference.gibbs import iter_gibbs_paths
from tagtrellis.inference.k_best import iter_paths_by_score
from tagtrellis.inference.survivors import beam
from tagtrellis.inference.viterbi import backtrace, fill_table
from tagtrellis.learning.crf import log_loss
from tagtrellis.learning.max_margin import hinge_loss
from tagtrellis.learning.perceptron import perceptron_loss
from tagtrellis.learning.unsupervised.baum_welch import run_em_step
from tagtrellis.models.memm import compute_log_probabilities
from tagtrellis_tui.drawing.rich_text import highlight_python, wrap_code
from tagtrellis_tui.drawing.styled_text import (
    Line,
    Style,
    TextRun,
    measure_line,
    to_plain_text,
)


class CodeReference(Enum):
    """A function of the reference, followed by the labels of the equations of one step."""

    START = fill_table, "viterbi-start"
    CELL = fill_table, "viterbi-step", "viterbi-pointer"
    PRUNE = beam, "beam"
    STOP = viterbi, "viterbi-stop"
    BACKTRACE = backtrace, "viterbi-backtrace"
    RESULT = viterbi, "viterbi-backtrace"
    FORWARD = forward, "forward"
    TOTAL = log_partition, "log-partition"
    BACKWARD = backward, "backward"
    LAST_BACKWARD = backward, "backward-stop"
    MARGINAL = Posterior.compute_state_marginals, "token-marginal"
    NEXT_BEST = iter_paths_by_score, "k-best"
    PIN = pinned, "pin"
    DECODE = decode, "best-path", "posterior-decoding"
    GIBBS = iter_gibbs_paths, "gibbs"
    SOFTMAX = compute_log_probabilities, "memm"
    COUNT = train_hmm, "count"
    NORMALISE = train_hmm, "normalise"
    PERCEPTRON = perceptron_loss, "perceptron-loss"
    HINGE = hinge_loss, "hinge-loss"
    LOG_LOSS = log_loss, "log-loss"
    EM = run_em_step, "baum-welch"

    def __init__(self, function: Callable[..., Any], *equations: str) -> None:
        self.function, self.equations = function, equations

    @property
    def adds_log_scores(self) -> bool:
        """Whether the highlighted lines add logarithms where the explanation multiplies."""
        return self.name in ("START", "CELL", "STOP", "FORWARD", "TOTAL", "BACKWARD")


class Listing(NamedTuple):
    file: str
    first_line_number: int
    lines: list[str]
    highlighted: set[int]  # the indices of the lines that end in one of the labels


@cache
def read_listing(code: CodeReference) -> Listing:
    """Return the dedented source of `code.function`, with the lines of `code.equations` marked."""
    lines, first_line_number = inspect.getsourcelines(code.function)
    lines = textwrap.dedent("".join(lines)).splitlines()
    comments = tuple(f"# ({equation})" for equation in code.equations)
    highlighted_indices = {index for index, line in enumerate(lines) if line.endswith(comments)}
    file_name = code.function.__module__.replace(".", "/") + ".py"
    return Listing(file_name, first_line_number, lines, highlighted_indices)


@lru_cache(maxsize=32)
def render_listing(code: CodeReference, width: int) -> tuple[list[Line], range]:
    """Return the numbered source lines of `code`, wrapped to `width`, and the range of the
    highlighted lines.
    """
    listing, code_width = read_listing(code), max(width - 5, 12)
    lines: list[Line] = []
    highlighted_indices = []
    for index, source_line in enumerate(highlight_python("\n".join(listing.lines))):
        for part_index, part in enumerate(wrap_code(source_line, code_width)):
            line_number_text = "   " if part_index else f"{listing.first_line_number + index:3}"
            if index in listing.highlighted:
                highlighted_indices.append(len(lines))
                text = to_plain_text(part) + " " * (code_width - measure_line(part))
                lines.append([TextRun(f"{line_number_text}▶ {text}", Style.HIGHLIGHT)])
            else:
                lines.append([TextRun(f"{line_number_text}  ", Style.FAINT), *part])
    return lines, range(
        min(highlighted_indices, default=0), max(highlighted_indices, default=0) + 1
    )
