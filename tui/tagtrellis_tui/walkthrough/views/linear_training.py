"""Training a perceptron, a max-margin tagger or a CRF, with one update at each step."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tagtrellis import LinearModel
from tagtrellis.features.functions import freeze_weights
from tagtrellis.learning.optimizers import SGD
from tagtrellis.learning.sentences import Sentence, collect_labels, get_labels, get_words
from tagtrellis.tokens import get_word
from tagtrellis_tui.drawing.styled_text import Line, build_line, make_muted
from tagtrellis_tui.walkthrough.presenters.linear import LinearPresenter
from tagtrellis_tui.walkthrough.steps import DisplayOptions, Frame, Stage, StepId, Walkthrough
from tagtrellis_tui.walkthrough.units import Units
from tagtrellis_tui.walkthrough.weight_update import TRAINING_ALGORITHMS, Update, build_update_frame

EPOCH_COUNT, LEARNING_RATE = 4, 1.0  # with a rate of 1, an update can be checked by hand


def extract_basic_features(words: Sequence[str], i: int) -> dict[str, float]:
    """Return `words[i]` and its last letter as the only features, so that an update fits the
    screen.
    """
    word = get_word(words[i])
    return {f"word is {word.lower()}": 1.0, f"ends in -{word[-1:]}": 1.0}


class LinearTrainingView(Walkthrough):
    units = Units.LN

    def __init__(
        self,
        description: str,
        corpus: Sequence[Sentence],
        kind: str,
        feature_functions: Mapping[str, Any],
    ) -> None:
        """Train a `kind` model on `corpus`, with any user-defined `feature_functions`."""
        self.description, self.algorithm, self.sentence_count = (
            description,
            TRAINING_ALGORITHMS[kind],
            len(corpus),
        )
        features, edge_features = (
            feature_functions.get("features"),
            feature_functions.get("edge_features"),
        )
        self.model = LinearModel(
            collect_labels(corpus), {}, features or extract_basic_features, edge_features, kind=kind
        )
        optimizer = SGD(self.model.labels, LEARNING_RATE)
        self.updates: list[Update] = []
        for sentence in [*corpus] * EPOCH_COUNT:
            words, gold_labels = get_words(sentence), get_labels(sentence)
            loss = self.algorithm.update_weights(
                self.model.features_of(words), gold_labels, optimizer
            )
            updated_weights = freeze_weights(optimizer.weights, optimizer.labels)
            self.updates.append(Update(words, gold_labels, loss, updated_weights))
        super().__init__(
            [Stage("epoch", n, range(self.sentence_count)) for n in range(EPOCH_COUNT)]
        )

    def list_printed_steps(self) -> list[int]:
        return list(range(len(self)))

    def build_frame(self, step_id: StepId, options: DisplayOptions) -> Frame:
        step = step_id.column * self.sentence_count + step_id.item
        model = replace(self.model, weights=self.updates[step - 1].updated_weights if step else {})
        update = self.updates[step]
        frame = build_update_frame(
            self.algorithm, LinearPresenter("", model, update.words), update, options
        )
        loss_line, *other_blocks = frame.explanation
        heading = f"Epoch {step_id.column + 1} of {EPOCH_COUNT}, "
        heading += f"sentence {step_id.item + 1} of {self.sentence_count}"
        progress_lines = [self._describe_epoch_losses(step)] if step_id.column > 0 else []
        return frame._replace(
            heading=heading, explanation=[loss_line, *progress_lines, *other_blocks]
        )

    def _describe_epoch_losses(self, step: int) -> Line:
        losses = [update.loss.value for update in self.updates[: step + 1]]
        epoch_losses = [
            sum(losses[start : start + self.sentence_count])
            for start in range(0, len(losses), self.sentence_count)
        ]
        return build_line(
            make_muted(
                "Loss of each epoch so far: "
                + " → ".join(f"{total:z.1f}" for total in epoch_losses)
            )
        )
