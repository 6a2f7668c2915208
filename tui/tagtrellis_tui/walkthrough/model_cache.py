"""A cache of loaded and edited models."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from threading import Lock
from typing import Any

import tagtrellis
from tagtrellis.bundled import read_catalogue, read_tag_set
from tagtrellis.corpus.options import Splitter
from tagtrellis.corpus.tokenizer import split_at_spaces
from tagtrellis.errors import InputError
from tagtrellis.features.templates import TemplateFeatures
from tagtrellis.features.window import WindowFeatures
from tagtrellis.models.linear import LinearModel
from tagtrellis.models.tagger import Tagger
from tagtrellis.storage.handwritten_notation import normalize_keys
from tagtrellis.storage.model_file import is_inline_json, read_json
from tagtrellis.tokens import Token, get_word
from tagtrellis_tui.walkthrough.parameters import Edit
from tagtrellis_tui.walkthrough.presenters.base import Presenter
from tagtrellis_tui.walkthrough.presenters.factory import create_presenter

JANET_MODEL, CLASSROOM_MODEL, ENGLISH_MODEL, ICE_CREAM_MODEL = (
    "janet",
    "classroom",
    "en-pos-hmm",
    "ice-cream",
)
IN_MEMORY_NAME = "your model"
WORD_FEATURE_CLASSES = WindowFeatures, TemplateFeatures
type FileStamp = tuple[int, int] | None


class ModelCache:
    """A thread-safe cache of models by name. `functions` holds user-defined feature functions."""

    def __init__(self, functions: Mapping[str, Any] | None = None) -> None:
        self.functions = functions or {}
        self._models: dict[str, dict[tuple[Edit, ...], Tagger]] = defaultdict(dict)
        self._stamps: dict[str, FileStamp] = {}
        self._metadata: dict[str, dict[str, Any]] = {}
        self._locks: dict[str, Lock] = defaultdict(Lock)

    def register_model(self, model: Tagger | str) -> str:
        """Return the name that `load_model` accepts for `model`. If `model` is a Tagger, add it to
        the cache.
        """
        if isinstance(model, str | os.PathLike):
            return os.fspath(model)
        if not isinstance(model, Tagger):
            raise InputError(f"model must be a tagger, a model name or a path, got {model!r:.60}")
        self._models[IN_MEMORY_NAME] = {(): model}
        return IN_MEMORY_NAME

    def load_model(self, name: str, edits: tuple[Edit, ...] = ()) -> Tagger:
        """Return the model `name` with `edits` applied. Reload its file if the file has changed."""
        with self._locks[name]:
            models_by_edits = self._models[name]
            if self.has_changed(name):
                models_by_edits.clear()
                self._metadata.pop(name, None)
            if not models_by_edits:
                self._stamps[name] = _read_file_stamp(name)
                models_by_edits[()] = self._read_model(name)
            for n, edit in enumerate(edits):
                if edits[: n + 1] not in models_by_edits:
                    models_by_edits[edits[: n + 1]] = create_presenter(
                        models_by_edits[edits[:n]]
                    ).apply_edit(edit)
            return models_by_edits[edits]

    def has_changed(self, name: str | None) -> bool:
        """Whether the file `name` has changed since it was loaded.

        A missing file counts as unchanged, because some editors remove a file briefly while saving.
        """
        return name in self._stamps and _read_file_stamp(name) not in (None, self._stamps[name])

    def load_presenter(
        self, name: str, words: Sequence[str], edits: tuple[Edit, ...] = ()
    ) -> Presenter:
        """Return the presenter of `words` under the model `name` with `edits` applied."""
        display_name = "typed" if is_inline_json(name) else os.path.basename(name)
        if edits:
            display_name += ", edited"
        model = self.load_model(name, edits)
        presenter = create_presenter(model, adapt_tokens(model, words), display_name)
        presenter.label_descriptions = self.load_label_descriptions(name)
        return presenter

    def _read_model(self, name: str) -> Tagger:
        """Load the model `name`. On InputError, retry with `self.functions`."""
        try:
            model = tagtrellis.load(name)
        except InputError:
            if not self.functions:
                raise
            model = tagtrellis.load(name, **self.functions)
        if not isinstance(model, Tagger):
            raise InputError(f"{name} is a {model.kind}, which has no trellis; expected a tagger")
        return model

    def list_comparable_models(self, name: str) -> list[str]:
        """Return the names of the bundled models that have the labels of the model `name`."""
        labels = set(self.load_model(name).labels)
        return [other for other in read_catalogue() if read_tag_set(other).keys() == labels]

    def load_label_descriptions(self, name: str) -> dict[str, str]:
        """Return the description of each label of the model `name` that has one."""
        if name in read_catalogue() and not os.path.isfile(name):
            return {label: text for label, text in read_tag_set(name).items() if text}
        if (descriptions := self._read_metadata(name).get("label_descriptions")) is None:
            return {}
        labels = self.load_model(name).labels
        if not isinstance(descriptions, dict) or not all(
            label in labels and isinstance(text, str) for label, text in descriptions.items()
        ):
            raise InputError(f"{name}: label_descriptions must map the model's labels to strings")
        return descriptions

    def _read_metadata(self, name: str) -> dict[str, Any]:
        """Return the top-level keys of the model `name` if it is small enough to be handwritten."""
        model = self.load_model(name)  # this discards the metadata of a changed file
        if name not in self._metadata:
            is_small_file = name != IN_MEMORY_NAME and create_presenter(model).is_small_model
            self._metadata[name] = normalize_keys(read_json(name)) if is_small_file else {}
        return self._metadata[name]

    def select_splitter(self, name: str, split_text: Splitter) -> Splitter:
        """Return `split_text`, unless tokens of the model `name` are typed with feature columns."""
        model = None if name in read_catalogue() else self.load_model(name)  # none bundled has any
        has_columns = isinstance(model, LinearModel) and model.feature_columns
        return split_at_spaces if has_columns else split_text

    def load_example(self, name: str, split_text: Splitter = tagtrellis.tokenize) -> list[str]:
        """Return the example sentence of the model `name`, tokenized by `split_text`. The fallbacks
        are the Janet sentence, and then words of the model's vocabulary.
        """
        if name in (models := read_catalogue()):
            return split_text(models[name].example)
        presenter = create_presenter(self.load_model(name))
        example = self._read_metadata(name).get("example")
        if isinstance(example, str) and example.strip():
            return split_text(example)
        return presenter.choose_example(self.load_example(JANET_MODEL, split_text))


def adapt_tokens(model: Tagger, tokens: Sequence[Token]) -> Sequence[Token]:
    """Return `tokens` as `model` reads them. A typed token such as owl/NN is split into its feature
    columns, and a model that reads only words gets the words.
    """
    if not isinstance(model, LinearModel) or isinstance(model.features, WORD_FEATURE_CLASSES):
        return list(map(get_word, tokens))
    if not (column_count := len(model.feature_columns)):
        return tokens
    for token in tokens:
        if isinstance(token, str) and token[1:].count("/") < column_count:
            raise InputError(
                f"the model has feature columns ({', '.join(model.feature_columns)}), so "
                f"a token must have the form word{'/VALUE' * column_count}, got {token!r:.40}"
            )
    return [
        tuple(token.rsplit("/", column_count)) if isinstance(token, str) else token
        for token in tokens
    ]


def _read_file_stamp(name: str) -> FileStamp:
    """Return the modification time and size of the file `name`, or None if it cannot be read."""
    try:
        stat_result = os.stat(name)
    except OSError, ValueError:
        return None
    return stat_result.st_mtime_ns, stat_result.st_size
