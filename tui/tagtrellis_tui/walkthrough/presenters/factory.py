"""Selection of the presenter for a model."""

from collections.abc import Sequence

from tagtrellis import HMM, MEMM, LinearModel, NeuralTagger, TrigramHMM
from tagtrellis.models.tagger import Tagger
from tagtrellis_tui.walkthrough.presenters.base import Presenter
from tagtrellis_tui.walkthrough.presenters.generative import HMMPresenter, TrigramPresenter
from tagtrellis_tui.walkthrough.presenters.linear import (
    LinearPresenter,
    MEMMPresenter,
    NeuralPresenter,
)

PRESENTER_CLASSES: dict[type, type[Presenter]] = {
    HMM: HMMPresenter,
    TrigramHMM: TrigramPresenter,
    LinearModel: LinearPresenter,
    MEMM: MEMMPresenter,
    NeuralTagger: NeuralPresenter,
    Tagger: Presenter,
}


def create_presenter(model: Tagger, words: Sequence[str] = (), name: str = "") -> Presenter:
    """Return the most specific presenter of `model`. It builds the trellis of `words` lazily."""
    model_class = next(base for base in type(model).__mro__ if base in PRESENTER_CLASSES)
    return PRESENTER_CLASSES[model_class](name, model, words)
