"""Train the bundled English models: `python -m tagtrellis.bundled.build DATA [NAME...]`.

DATA holds ud-english-ewt/{train,dev}.conllu and uner-english-ewt/{train,dev}.conll. Every choice is
made on dev, and the test sets are not read.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import exp
from pathlib import Path

import tagtrellis
from tagtrellis.bundled import BUNDLED_DIRECTORY, read_catalogue
from tagtrellis.features.functions import Feature
from tagtrellis.features.templates import TemplateFeatures
from tagtrellis.features.unknown_words import find_symbol
from tagtrellis.features.window import WindowFeatures
from tagtrellis.label_bias import CORPUS as LABEL_BIAS_CORPUS
from tagtrellis.learning.counting import normalize_counts
from tagtrellis.learning.evaluation import score_tagger
from tagtrellis.learning.sentences import Sentence
from tagtrellis.models.hmm import HMM
from tagtrellis.models.hmm_transitions import Table
from tagtrellis.models.linear import LinearModel
from tagtrellis.models.trigram_hmm import TrigramHMM
from tagtrellis.storage.model_file import save_handwritten

CORPUS_PATH_TEMPLATES = {"pos": "ud-english-ewt/{}.conllu", "ner": "uner-english-ewt/{}.conll"}
ADDRESS_PATTERN = re.compile(
    r"\w@|@\w|://|www\.|\w\.(com|org|net|edu|gov|mil|info|co|uk|html?)\b", re.I
)
LONG_NUMBER_PATTERN = re.compile(r"(\d\D*){4}|x\d{3}", re.I)  # a telephone number or extension
YEAR_PATTERN = re.compile(r"(?<!\S)(19|20)\d\d(?!\S)")
CLASSROOM_TAGS = {tag: tag for tag in ("NOUN", "VERB", "ADJ", "ADV", "DET", "PRON", "ADP")}
CLASSROOM_TAGS |= {"PROPN": "NOUN", "AUX": "VERB"}
MAX_SCORE_LOSS = 0.0005  # a twentieth of a point


def train_bundled_model(name: str, data_directory: Path) -> HMM | TrigramHMM | LinearModel:
    if name == "classroom":
        return train_classroom_hmm(
            tagtrellis.read_corpus(data_directory / CORPUS_PATH_TEMPLATES["pos"].format("train"))
        )
    _, task, kind = name.split("-")
    train_corpus, dev_corpus = (
        tagtrellis.read_corpus(data_directory / CORPUS_PATH_TEMPLATES[task].format(split_name))
        for split_name in ("train", "dev")
    )
    if kind == "hmm":
        return merge_private_words(tagtrellis.train_hmm(train_corpus))
    if kind == "trigram":
        return merge_private_words(tagtrellis.train_trigram(train_corpus))
    model = tagtrellis.train_linear(train_corpus, kind, min_count=1)  # `shrink_model` prunes later
    return shrink_model(remove_private_words(model), dev_corpus)


def train_classroom_hmm(train_corpus: Sequence[Sentence]) -> HMM:
    """Train an eight-tag HMM on `train_corpus`, with <UNK> and add-k, so that no cell is -inf."""
    coarse_corpus = [
        [(word, CLASSROOM_TAGS.get(tag, "OTHER")) for word, tag in sentence]
        for sentence in train_corpus
    ]
    hmm = tagtrellis.train_hmm(coarse_corpus, unknown="unk", rare=7, stop=False)
    labels = [*dict.fromkeys(CLASSROOM_TAGS.values()), "OTHER"]
    return merge_private_words(replace(hmm, labels=labels, other_cases=True))


def train_label_bias_model(kind: str) -> LinearModel:
    """Train a model of `kind` on LABEL_BIAS_CORPUS, with template features and rounded weights."""
    names = ["word=r & position=1"]
    names += [f"word={letter} & previous={label}" for label in ("RIB", "ROB") for letter in "iob"]
    model = tagtrellis.train_linear(
        LABEL_BIAS_CORPUS,
        kind,
        features=TemplateFeatures(()),
        edge_features=TemplateFeatures(tuple(names)),
    )
    return prune_weights(model, 0.01)


def is_private(text: str) -> bool:
    """Whether `text` has an address or a long number, which may be personal data."""
    return bool(ADDRESS_PATTERN.search(text)) or has_long_number(text)


def has_long_number(text: str) -> bool:
    return bool(LONG_NUMBER_PATTERN.search(YEAR_PATTERN.sub("", text)))


def merge_private_words[Generative: (HMM, TrigramHMM)](model: Generative) -> Generative:
    """Remove each private word from `model`, and add its probability to its fallback symbol."""
    public_symbols = {
        symbol_key: tags
        for symbol_key, tags in model.emissions_by_symbol.items()
        if not is_private(str(symbol_key))
    }
    emission: Table = defaultdict(float)
    for (tag, symbol), score in model.emission.items():
        if symbol in public_symbols:
            emission[tag, symbol] += exp(score)
        elif isinstance(symbol, str):
            emission[tag, find_symbol(symbol, public_symbols, model.other_cases)] += exp(score)
    return replace(model, emission=normalize_counts(emission))


def remove_private_words(model: LinearModel) -> LinearModel:
    """Remove private words from `model`, and the features that contain one or a long number."""
    assert isinstance(model.features, WindowFeatures)
    private_words = {
        w for word in model.vocabulary if is_private(word) for w in (word, word.lower())
    }

    def is_public(feature: Feature) -> bool:
        value = str(feature).partition("=")[2]
        return private_words.isdisjoint(value.split(" ")) and not has_long_number(value)

    weights = {feature: row for feature, row in model.weights.items() if is_public(feature)}
    entries = {
        w: tags for w, tags in model.features.tag_dictionary.items() if w not in private_words
    }
    features = WindowFeatures(entries)
    return replace(model, weights=weights, features=features, vocabulary=frozenset(entries))


def shrink_model(model: LinearModel, dev_corpus: Sequence[Sentence]) -> LinearModel:
    """Prune up to 90% of the weights of `model`, smallest first, such that its score on
    `dev_corpus` decreases by at most MAX_SCORE_LOSS.
    """
    min_score = score_tagger(dev_corpus, model) - MAX_SCORE_LOSS
    magnitudes = sorted(abs(weight) for row in model.weights.values() for weight in row if weight)
    for percent in range(90, 0, -5):
        candidate = prune_weights(model, magnitudes[len(magnitudes) * percent // 100])
        if score_tagger(dev_corpus, candidate) >= min_score:
            return candidate
    return model


def prune_weights(model: LinearModel, min_magnitude: float) -> LinearModel:
    rows = {
        feature: [round(weight, 2) if abs(weight) >= min_magnitude else 0.0 for weight in row]
        for feature, row in model.weights.items()
        if max(map(abs, row)) >= min_magnitude
    }
    return replace(model, weights=rows)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    trainable_names = [
        name for name in read_catalogue() if name.startswith(("en-", "classroom", "label-bias-"))
    ]
    for name in sys.argv[2:] or trainable_names:
        path = BUNDLED_DIRECTORY / read_catalogue()[name].file
        if name.startswith("label-bias-"):
            save_handwritten(train_label_bias_model(name.removeprefix("label-bias-")), path)
        else:
            tagtrellis.save(train_bundled_model(name, Path(sys.argv[1])), path)
