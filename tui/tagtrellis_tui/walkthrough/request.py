"""The selection of sentence, model and view, and the construction of its walkthrough."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from tagtrellis import InputError, NoPathError, bundled, decode, read_corpus, tokenize
from tagtrellis.inference.gibbs import GibbsSchedule
from tagtrellis.learning.sentences import Sentence, get_labels, get_words
from tagtrellis.tokens import Token, get_word
from tagtrellis_tui.walkthrough.model_cache import (
    CLASSROOM_MODEL,
    ENGLISH_MODEL,
    ICE_CREAM_MODEL,
    JANET_MODEL,
    ModelCache,
    adapt_tokens,
)
from tagtrellis_tui.walkthrough.parameters import Edit
from tagtrellis_tui.walkthrough.presenters.base import Presenter
from tagtrellis_tui.walkthrough.presenters.factory import create_presenter
from tagtrellis_tui.walkthrough.questions import Quiz
from tagtrellis_tui.walkthrough.search import Search
from tagtrellis_tui.walkthrough.steps import Walkthrough
from tagtrellis_tui.walkthrough.views.baum_welch import BaumWelchView
from tagtrellis_tui.walkthrough.views.comparison import ComparisonView
from tagtrellis_tui.walkthrough.views.counting import CountingView
from tagtrellis_tui.walkthrough.views.decoding import DecodingView
from tagtrellis_tui.walkthrough.views.forward_backward import ForwardBackwardView
from tagtrellis_tui.walkthrough.views.gibbs import DEFAULT_SWEEP_COUNT, GibbsView
from tagtrellis_tui.walkthrough.views.k_best import KBestView
from tagtrellis_tui.walkthrough.views.linear_training import LinearTrainingView
from tagtrellis_tui.walkthrough.views.quiz import TrellisQuiz
from tagtrellis_tui.walkthrough.views.why_not import WhyNotView
from tagtrellis_tui.walkthrough.weight_update import TRAINING_ALGORITHMS

SEARCH_VIEWS = ("viterbi", "greedy", "beam")
TRAINING_VIEWS = {
    "counts": "Train an HMM by counting",
    "perceptron": "Train a perceptron",
    "hinge": "Train by hinge loss",
    "crf": "Train a CRF",
    "baum-welch": "Train without labels, by Baum-Welch",
}
VIEWS = {
    "viterbi": "Viterbi: the best path",
    "greedy": "Greedy search",
    "beam": "Beam search",
    "forward": "Forward, backward, marginals",
    "k-best": "The k best paths",
    "gibbs": "Gibbs sampling",
    "why-not": "Why not another label?",
    "compare": "Compare models and decoders",
    "quiz": "Quiz: backpointers and scores",
    **TRAINING_VIEWS,
}
MAX_TRAINING_SENTENCE_COUNT = 12
RANDOM_START = GibbsSchedule("random")


@dataclass(frozen=True)
class Request:
    """An immutable selection of sentence, model and view. Each method returns a modified copy."""

    words: Sequence[Token]
    model: str | None = None  # None selects a default model that suits the sentence
    view: str = "viterbi"
    decoder: str = "viterbi"  # the decoder that the why-not view and the error search use
    width: int = 2
    k: int = 10
    gibbs_schedule: GibbsSchedule = RANDOM_START
    sweep_count: int = DEFAULT_SWEEP_COUNT
    seed: int = 0
    pins: Mapping[int, str] = field(default_factory=dict)
    compared_models: Sequence[str] = ()  # additional models for the compare view
    split_text: Callable[[str], list[str]] = tokenize
    corpus: Sequence[Sentence] = ()
    sentence_index: int | None = None  # the index of `words` in `corpus`
    edits: tuple[Edit, ...] = ()  # changes to the model's parameters, in order
    # The edits of previously selected models.
    edits_by_model: Mapping[str | None, tuple[Edit, ...]] = field(default_factory=dict)
    quiz: Quiz | None = None  # an exercise's quiz, which is valid only for its sentence and model

    @property
    def beam_width(self) -> int | None:
        return {"greedy": 1, "beam": self.width}.get(self.decoder)

    def select_view(self, view: str) -> Request:
        return replace(self, view=view, decoder=view if view in SEARCH_VIEWS else self.decoder)

    def replace_words(self, words: Sequence[str]) -> Request:
        """Return a request for `words`, in a view that shows the sentence."""
        if not words:
            raise InputError("the sentence has no words; expected at least 1")
        view = self.decoder if self.view in (*TRAINING_VIEWS, "why-not") else self.view
        return replace(self, words=words, view=view, pins={}, sentence_index=None, quiz=None)

    def select_model(self, model: str) -> Request:
        """Return a request for `model` with its earlier edits, in a view that uses the model."""
        uses_model = self.view not in TRAINING_VIEWS or self.view == "baum-welch"
        view = self.view if uses_model else self.decoder
        edits_by_model = {**self.edits_by_model, self.model: self.edits}
        return replace(
            self,
            model=model,
            view=view,
            edits=edits_by_model.get(model, ()),
            edits_by_model=edits_by_model,
            quiz=None,
        )

    def append_edit(self, model: str, edit: Edit) -> Request:
        """Return a request with `edit` appended, and with `model` selected explicitly."""
        return replace(self, model=model, edits=(*self.edits, edit), quiz=None)

    def toggle_pin(self, i: int, label: str) -> Request:
        """Return a request with `label` pinned on word `i`, or unpinned if it was pinned."""
        pins = {**self.pins, i: label}
        if self.pins.get(i) == label:
            del pins[i]
        return replace(self, pins=pins, view="why-not")

    def pin_gold_labels(self, text: str) -> Request:
        """Return a request that pins the labels in `text`, one for each word. `_` pins nothing."""
        labels = text.split()
        if len(labels) != len(self.words):
            raise InputError(
                f"expected {len(self.words)} gold labels, one for each word, got {len(labels)}"
            )
        return replace(self, pins={i: label for i, label in enumerate(labels) if label != "_"})


def resolve_model_name(request: Request, model_cache: ModelCache) -> str:
    """Return `request.model`, or else the smallest default model that supports the request."""
    if request.model is not None:
        return request.model
    if all(map(model_cache.load_model(JANET_MODEL).knows, request.words)):
        return JANET_MODEL
    has_pinned_labels = set(request.pins.values()) <= set(
        model_cache.load_model(CLASSROOM_MODEL).labels
    )
    return CLASSROOM_MODEL if has_pinned_labels else ENGLISH_MODEL


def describe_request(request: Request, model_cache: ModelCache) -> str:
    """Return a notice about the model or sentence that was selected automatically for `request`, or
    "".
    """
    if (
        request.view == "baum-welch"
        and request.model
        and not _supports_baum_welch(request, model_cache)
    ):
        return f"The Baum-Welch view needs a small HMM, so the model is {ICE_CREAM_MODEL}."
    if request.view in TRAINING_VIEWS:
        return ""
    if request.sentence_index is not None:
        return f"Sentence {request.sentence_index + 1:,} of {len(request.corpus):,}."
    if request.model is None and (name := resolve_model_name(request, model_cache)) != JANET_MODEL:
        return f"Some of these words are not in the Janet table, so the model is {name}."
    return ""


def load_request_presenter(request: Request, model_cache: ModelCache) -> Presenter:
    return model_cache.load_presenter(
        resolve_model_name(request, model_cache), request.words, request.edits
    )


def build_walkthrough(request: Request, model_cache: ModelCache) -> Walkthrough:
    """Load the model of `request` from `model_cache`, run inference, and return the walkthrough.
    This is slow, whereas building its frames is fast.
    """
    if request.view in TRAINING_VIEWS:
        return _build_training_view(request, model_cache)
    if request.view == "quiz" and request.quiz:
        return request.quiz
    presenter = load_request_presenter(request, model_cache)
    if request.view == "forward":
        return ForwardBackwardView(presenter)
    if request.view == "why-not":
        return WhyNotView(presenter, request.beam_width, request.pins)
    if request.view == "compare":
        current_name = resolve_model_name(request, model_cache)
        names = dict.fromkeys(
            request.compared_models or model_cache.list_comparable_models(current_name)
        )
        presenters = [
            presenter,
            *(
                model_cache.load_presenter(name, request.words)
                for name in names
                if name != current_name
            ),
        ]
        return ComparisonView(presenters, request.width, request.pins)
    if request.view == "gibbs" and presenter.best_labels:
        return GibbsView(presenter, request.gibbs_schedule, request.sweep_count, request.seed)
    if request.view == "k-best" and (search := Search(presenter)).path:
        return KBestView(search, request.k)
    decoding_view = DecodingView(
        presenter,
        request.beam_width if request.view in SEARCH_VIEWS else None,
        explains_merging=request.view != "quiz",
    )
    return (
        TrellisQuiz(decoding_view)
        if request.view == "quiz" and not decoding_view.failure
        else decoding_view
    )


def find_next_error(
    request: Request, model_cache: ModelCache, direction: int = 1
) -> Request | None:
    """Return a request for the next mistagged sentence of `request.corpus` in `direction`, with its
    gold labels pinned, or None.
    """
    model = model_cache.load_model(resolve_model_name(request, model_cache), request.edits)
    start_index = 0 if request.sentence_index is None else request.sentence_index + direction
    for index in range(start_index, len(request.corpus) if direction > 0 else -1, direction):
        words, gold_labels = get_words(request.corpus[index]), get_labels(request.corpus[index])
        try:
            labels = decode(
                model.trellis(adapt_tokens(model, words)), request.decoder, width=request.width
            ).labels
        except NoPathError:
            labels = []
        if labels != gold_labels:
            return replace(
                request, words=words, pins=dict(enumerate(gold_labels)), sentence_index=index
            )
    return None


def _build_training_view(request: Request, model_cache: ModelCache) -> Walkthrough:
    if request.view == "baum-welch":
        if request.model is not None and _supports_baum_welch(request, model_cache):
            return BaumWelchView(load_request_presenter(request, model_cache))
        return BaumWelchView(
            model_cache.load_presenter(ICE_CREAM_MODEL, model_cache.load_example(ICE_CREAM_MODEL))
        )
    corpus = (request.corpus or read_corpus(bundled.TINY_CORPUS))[:MAX_TRAINING_SENTENCE_COUNT]
    word_count = sum(map(len, corpus))
    description = f"{len(corpus)} sentences · {word_count} words"
    if request.view in TRAINING_ALGORITHMS:
        return LinearTrainingView(description, corpus, request.view, model_cache.functions)
    return CountingView(
        description,
        [[(get_word(token), label) for token, label in sentence] for sentence in corpus],
    )


def _supports_baum_welch(request: Request, model_cache: ModelCache) -> bool:
    model = model_cache.load_model(resolve_model_name(request, model_cache))
    return create_presenter(model).supports_baum_welch
