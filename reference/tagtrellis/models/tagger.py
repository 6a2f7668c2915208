"""The base class of all models that label sentences.

For every model, `tag` is Viterbi on the model's trellis, less any cells that are on no best path.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

from tagtrellis import validation
from tagtrellis.inference.constraints import only_labels, valid_spans
from tagtrellis.inference.decoders import Labelling
from tagtrellis.inference.viterbi import viterbi
from tagtrellis.optimizations.pruning import prune_trellis
from tagtrellis.transitions import LogTable
from tagtrellis.trellis import Trellis


@dataclass(frozen=True, repr=False)
class Tagger(ABC):
    """Abstract base class of sequence labelling models. Instances are immutable."""

    labels: Sequence[str]
    scheme: str | None = field(default=None, kw_only=True)  # "iob2" or "bioes", to be enforced

    log_table_names: ClassVar[Sequence[str]] = ()

    @property
    @abstractmethod
    def kind(self) -> str:
        """The name that `tagtrellis train` and model files use for this kind of model."""

    @abstractmethod
    def scores(self, words: Sequence[str]) -> Trellis:
        """Return the model's trellis for `words`, before any constraint."""

    @abstractmethod
    def knows(self, word: str) -> bool:
        """Whether `word`, in exactly this spelling, is in the model's vocabulary."""

    def trellis(self, words: Sequence[str], labels: Collection[str] | None = None) -> Trellis:
        """Return the trellis of `words`, constrained to `self.scheme` and to any `labels`."""
        self.validate_words(words)
        trellis = self.scores(words)
        if self.scheme is not None:
            trellis = valid_spans(trellis, self.scheme)
        return trellis if labels is None else only_labels(trellis, labels)

    def tag(self, words: Sequence[str]) -> list[str]:
        """Return the label of each of `words` on the best path."""
        return self.best(words).labels

    def best(self, words: Sequence[str]) -> Labelling:
        """Return the labels of the best path for `words`, and its score."""
        trellis = self.trellis(words)
        decoding = viterbi(prune_trellis(trellis))  # without the cells that are on no best path
        return Labelling(trellis.labels_of(decoding.path), decoding.score)

    def validate_words(self, words: Sequence[str]) -> None:
        validation.check_words(words)
        validation.check_cell_count(len(words), len(self.labels))

    def __post_init__(self) -> None:
        """Replace each table in `log_table_names` with a read-only LogTable."""
        validation.check_label_count(len(self.labels))
        object.__setattr__(self, "labels", tuple(self.labels))
        for name in self.log_table_names:
            if getattr(self, name) is not None:
                object.__setattr__(self, name, LogTable(getattr(self, name)))

    def __getstate__(self) -> dict[str, Any]:
        """Return the dataclass fields for pickling, without cached properties."""
        return {model_field.name: getattr(self, model_field.name) for model_field in fields(self)}

    def __repr__(self) -> str:
        return f"<{self.kind} with {len(self.labels)} labels>"
