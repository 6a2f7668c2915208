"""Gibbs sampling, with one redraw at each step, and its running marginals beside the exact ones."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from random import Random

from tagtrellis import START, STOP, forward_backward
from tagtrellis.inference.gibbs import (
    GibbsSchedule,
    build_block_trellis,
    iter_gibbs_paths,
    split_into_blocks,
    temper_trellis,
)
from tagtrellis.transitions import Scores, State
from tagtrellis_tui.drawing.blocks import Block, Row, Table
from tagtrellis_tui.drawing.grid import Cell, CellPosition, DrawnPath, Grid
from tagtrellis_tui.drawing.styled_text import Style, TextRun, build_line, make_muted, make_strong
from tagtrellis_tui.walkthrough.formatting import format_state
from tagtrellis_tui.walkthrough.presenters.base import Presenter
from tagtrellis_tui.walkthrough.score_table import build_heat_cell, rank_states
from tagtrellis_tui.walkthrough.source import CodeReference
from tagtrellis_tui.walkthrough.steps import (
    OVERVIEW,
    RESULT,
    DisplayOptions,
    Frame,
    Stage,
    StepId,
    Walkthrough,
)
from tagtrellis_tui.walkthrough.units import format_percentage

DEFAULT_SWEEP_COUNT = 20
MAX_LISTED_STATE_COUNT = 8
TITLE = "Gibbs sampling · sampled / exact marginals"


class GibbsView(Walkthrough):
    presenter: Presenter
    is_animated, has_other_units = True, False

    def __init__(
        self, presenter: Presenter, schedule: GibbsSchedule, sweep_count: int, seed: int
    ) -> None:
        self.presenter, self.schedule = presenter, schedule
        self.description, self.units = presenter.description, presenter.units
        posterior = forward_backward(presenter.trellis)
        self.exact_marginals = list(
            map(posterior.compute_state_marginals, range(len(presenter.words)))
        )
        self.blocks = split_into_blocks(presenter.trellis)
        paths = iter_gibbs_paths(presenter.trellis, Random(seed), schedule)
        self.paths = list(islice(paths, 1 + sweep_count))  # the initial path is first
        sweeps = [Stage("sweep", n, range(len(self.blocks))) for n in range(1, sweep_count + 1)]
        super().__init__([Stage(OVERVIEW), *sweeps, Stage(RESULT)])

    def build_frame(self, step_id: StepId, options: DisplayOptions) -> Frame:
        if step_id.phase == OVERVIEW:
            return self._build_frame(
                0, range(0), options, "The initial path", self._explain_start()
            )
        if step_id.phase == RESULT:
            sweep, positions = len(self.paths) - 1, range(len(self.presenter.words))
            return self._build_frame(
                sweep, positions, options, f"After {sweep} sweeps", self._explain_result()
            )
        sweep, block = step_id.column, self.blocks[step_id.item]
        heading = f"Sweep {sweep} · {self.presenter.format_heading(block.start)}"
        if len(block) > 1:
            heading += f", to word {block.stop}"
        return self._build_frame(sweep, block, options, heading, self._explain_redraw(sweep, block))

    def _get_path(self, sweep: int, block: range) -> list[State]:
        """Return the path just after `block` is redrawn in `sweep`."""
        return self.paths[sweep][: block.stop] + self.paths[max(sweep - 1, 0)][block.stop :]

    def _estimate_marginals(self, i: int, sweep_count: int) -> Scores:
        counts = Counter(path[i] for path in self.paths[1 : sweep_count + 1])
        return {state: counts[state] / max(sweep_count, 1) for state in self.exact_marginals[i]}

    def _build_frame(
        self,
        sweep: int,
        block: range,
        options: DisplayOptions,
        heading: str,
        explanation: Sequence[Block],
    ) -> Frame:
        presenter, drawn_path = self.presenter, DrawnPath(self._get_path(sweep, block))
        estimates: dict[int, Scores] = {}

        def get_cell(i: int, state: State) -> Cell:
            if not self.exact_marginals[i].get(state):
                return Cell("0" if presenter.has_cell(i, state) else "", Style.FAINT)
            sweep_count = sweep if i < block.stop else max(sweep - 1, 0)
            if i not in estimates:
                estimates[i] = self._estimate_marginals(i, sweep_count)
            estimate = estimates[i][state]
            sampled_text = f"{estimate:.2f}" if sweep_count else "·"
            style = Style.PATH if drawn_path.rows[i] == state else build_heat_cell(estimate).style
            return Cell(f"{sampled_text}/{self.exact_marginals[i][state]:.2f}", style)

        cursor = options.inspected_cell or CellPosition(block.start, drawn_path.rows[block.start])
        grid = Grid(
            presenter.words, presenter.rows, get_cell, 9, cursor, [drawn_path],
            [presenter.build_caption("sample", drawn_path)],
            lambda i: rank_states(self.exact_marginals[i]),
        )  # fmt: skip
        return Frame(TITLE, grid, heading, explanation, CodeReference.GIBBS)

    def _explain_start(self) -> list[Block]:
        origin = "a random path" if self.schedule.start == "random" else "Viterbi's path"
        return [
            build_line(
                f"The sampler starts from {origin}. "
                "Each sweep redraws every label, given its neighbours."
            ),
            build_line(
                make_muted(
                    "A cell shows how often it has been drawn, then its exact marginal: "
                    "the probability of that label at that word."
                )
            ),
        ]

    def _explain_redraw(self, sweep: int, block: range) -> list[Block]:
        presenter, path = self.presenter, [START, *self._get_path(sweep, block), STOP]
        neighbours = path[block.start], path[block.stop + 1]
        beta = self.schedule.get_inverse_temperature(sweep - 1)
        block_trellis = build_block_trellis(presenter.trellis, block, *neighbours)
        conditional = forward_backward(temper_trellis(block_trellis, beta))
        states = path[block.start + 1 : block.stop + 1]
        labels = presenter.trellis.labels_of(states)
        blocks: list[Block] = [
            build_line(
                f"Between {' and '.join(map(format_state, neighbours))}, it draws ",
                TextRun(" ".join(labels[:20]) + (" …" if len(labels) > 20 else ""), Style.PATH),
                " with probability ",
                make_strong(format_percentage(conditional.probability(labels))),
                "." if beta == 1 else f", at inverse temperature {beta:.3g}.",
            )
        ]
        if len(block) > 1:
            note = "Some transitions here are impossible, so these words are redrawn together."
            blocks.append(build_line(make_muted(note)))
        for i, state in list(zip(block, states, strict=True))[:3]:
            probabilities = conditional.compute_state_marginals(i - block.start)
            columns = probabilities, self._estimate_marginals(i, sweep), self.exact_marginals[i]
            listed_states = dict.fromkeys(
                [*rank_states(probabilities)[:MAX_LISTED_STATE_COUNT], state]
            )
            rows = [
                Row(
                    [format_state(y), *(f"{column[y]:.3f}" for column in columns)],
                    Style.PATH if y == state else Style.PLAIN,
                )
                for y in listed_states
            ]
            blocks.append(
                Table([presenter.format_word(i), "conditional", "sampled", "exact"], rows, "<>>>")
            )
        return blocks

    def _explain_result(self) -> list[Block]:
        error, i = max(
            (abs(estimate - exact_marginals[state]), i)
            for i, exact_marginals in enumerate(self.exact_marginals)
            for state, estimate in self._estimate_marginals(i, len(self.paths) - 1).items()
        )
        is_tempered = self.schedule.inverse_temperature != 1 or self.schedule.anneal
        note = (
            "The samples are tempered, so their marginals do not converge to the exact ones."
            if is_tempered
            else "With more sweeps, the sampled marginals converge to the exact ones."
        )
        return [
            build_line(
                "The largest error of a sampled marginal is ",
                make_strong(f"{error:.2f}"),
                f", at {self.presenter.format_word(i)}. {note} The last sample:",
            ),
            self.presenter.render_tagged_sentence(self.presenter.trellis.labels_of(self.paths[-1])),
        ]
