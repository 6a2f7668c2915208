"""The k best paths, one at each step, compared with the best path."""

from tagtrellis import k_best
from tagtrellis.inference.k_best import RankedPath
from tagtrellis_tui.drawing.blocks import Block, Row, Table
from tagtrellis_tui.drawing.grid import CellPosition, DrawnPath
from tagtrellis_tui.drawing.styled_text import Style, build_line, make_strong, truncate_text
from tagtrellis_tui.walkthrough.explanations import PathComparison
from tagtrellis_tui.walkthrough.presenters.base import Presenter
from tagtrellis_tui.walkthrough.search import Search
from tagtrellis_tui.walkthrough.source import CodeReference
from tagtrellis_tui.walkthrough.steps import DisplayOptions, Frame, Stage, StepId, Walkthrough
from tagtrellis_tui.walkthrough.units import Units, format_percentage

LISTED_PATH_COUNT = 5  # the number of rows in the table of paths


class KBestView(Walkthrough):
    presenter: Presenter

    def __init__(self, search: Search, k: int) -> None:
        self.search, self.presenter = search, search.presenter
        self.description, self.units = self.presenter.description, self.presenter.units
        self.paths = k_best(self.presenter.trellis, k)
        self.difference_indices = [
            _find_differences(ranked_path, self.paths[0]) for ranked_path in self.paths
        ]
        super().__init__([Stage("rank", rank) for rank in range(len(self.paths))])

    def list_printed_steps(self) -> list[int]:
        return list(range(len(self)))

    def build_frame(self, step_id: StepId, options: DisplayOptions) -> Frame:
        rank, units, presenter = step_id.column, options.units, self.presenter
        ranked_path, best_path = self.paths[rank], self.paths[0]
        drawn_paths = [DrawnPath(ranked_path.path), DrawnPath(best_path.path, Style.MUTED)]
        grid = self.search.scores.build_grid(
            units,
            cursor=options.inspected_cell
            or CellPosition(next(iter(self.difference_indices[rank]), 0)),
            drawn_paths=drawn_paths,
            captions=[
                presenter.build_caption(
                    f"#{rank + 1}", drawn_paths[0], best_path.path if rank else ()
                )
            ],
            entities=presenter.find_entities(ranked_path.labels),
        )
        title = f"The {len(self)} best paths · {presenter.format_units(units)}"
        if position := options.inspected_cell:
            return Frame(
                title,
                grid,
                presenter.format_heading(*position),
                self.search.explain_cell(*position, units),
                CodeReference.CELL,
            )
        probability_text = ""
        if presenter.has_probabilities:
            probability_text = f", with probability {format_percentage(ranked_path.probability)}"
        blocks: list[Block] = [
            build_line(
                f"Path {rank + 1} scores ",
                make_strong(units.format_score(ranked_path.score)),
                f"{probability_text}.",
            )
        ]
        if rank:
            comparison = PathComparison(presenter, best_path.path, ranked_path.path)
            blocks += [
                comparison.describe_largest_difference(units),
                self._build_ranking_table(rank, units),
            ]
            blocks.append(comparison.build_table(("#1", f"#{rank + 1}"), units))
        else:
            blocks.append(self._build_ranking_table(rank, units))
        return Frame(
            title,
            grid,
            f"Path {rank + 1} of {len(self)}",
            blocks,
            CodeReference.NEXT_BEST,
            presenter.list_path_edges(ranked_path.path),
        )

    def _build_ranking_table(self, current_rank: int, units: Units) -> Table:
        rows, words = [], self.presenter.words
        first_rank = max(
            min(current_rank - LISTED_PATH_COUNT // 2, len(self) - LISTED_PATH_COUNT), 0
        )
        for rank, ranked_path in list(enumerate(self.paths))[
            first_rank : first_rank + LISTED_PATH_COUNT
        ]:
            differences_text = " ".join(
                f"{words[i]}/{ranked_path.labels[i]}" for i in self.difference_indices[rank][:9]
            )
            probability_text = (
                format_percentage(ranked_path.probability)
                if self.presenter.has_probabilities
                else ""
            )
            cells = [
                f"#{rank + 1}",
                units.format_score(ranked_path.score),
                probability_text,
                truncate_text(differences_text, 50),
            ]
            rows.append(Row(cells, Style.PATH if rank == current_rank else Style.PLAIN))
        probability_text = "p" if self.presenter.has_probabilities else ""
        return Table(["path", "score", probability_text, "differences from #1"], rows, "<>><")


def _find_differences(ranked_path: RankedPath, best_path: RankedPath) -> list[int]:
    """Return the word indices at which `ranked_path` and `best_path` have different labels."""
    return [i for i, label in enumerate(ranked_path.labels) if label != best_path.labels[i]]
