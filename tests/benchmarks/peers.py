"""Third-party taggers for the benchmarks, adapted to a common interface.

Each function in PEER_TRAINERS trains on a corpus and returns a loader. The loader returns a new
tagger with cold caches: a function from a sentence's words to its labels.
"""

import pickle
import random
import re
import tempfile
from collections import Counter
from itertools import chain, pairwise
from pathlib import Path

from tagtrellis.learning.pieces import PIECE_LENGTH, split_into_pieces
from tagtrellis.learning.sentences import get_labels, get_words
from tagtrellis.learning.training import split_into_folds

LBFGS_SETTINGS = {"c1": 0.05, "c2": 0.05, "max_iterations": 100}


def build_nltk_loader(tagger):
    def load_tagger():
        tagger_copy = pickle.loads(pickle.dumps(tagger))
        return lambda words: [label for _, label in tagger_copy.tag(words)]

    return load_tagger


def train_nltk_hmm(corpus):
    from nltk.tag.hmm import HiddenMarkovModelTrainer

    return build_nltk_loader(
        HiddenMarkovModelTrainer().train_supervised(corpus, estimator=build_lidstone_distribution)
    )


def build_lidstone_distribution(counts, bin_count):
    from nltk.probability import LidstoneProbDist

    return LidstoneProbDist(counts, 0.1, bin_count)


def train_tnt(corpus):
    from nltk.tag.tnt import TnT

    tagger = TnT()
    tagger.train(corpus)
    return build_nltk_loader(tagger)


def train_nltk_perceptron(corpus):
    from nltk.tag.perceptron import PerceptronTagger

    random.seed(0)
    tagger = PerceptronTagger(load=False)
    tagger.train(corpus, nr_iter=5)
    return build_nltk_loader(tagger)


def build_hmmlearn_model(corpus):
    """Return an hmmlearn model of `corpus`, its labels, and a function from words to symbol ids.

    hmmlearn has no supervised training, so the tables are counted here, with one unknown word.
    """
    import numpy
    from hmmlearn.hmm import CategoricalHMM

    word_counts = Counter(word for word, _ in chain(*corpus))
    word_ids = {
        word: n for n, word in enumerate((w for w in word_counts if word_counts[w] > 1), start=1)
    }
    labels = list(dict.fromkeys(label for _, label in chain(*corpus)))
    label_ids = {label: n for n, label in enumerate(labels)}
    start = numpy.full(len(labels), 0.1)
    transition = numpy.full((len(labels), len(labels)), 0.1)
    emission = numpy.full((len(labels), len(word_ids) + 1), 0.001)
    for sentence in corpus:
        start[label_ids[sentence[0][1]]] += 1
        for (_, previous), (_, label) in pairwise(sentence):
            transition[label_ids[previous], label_ids[label]] += 1
        for word, label in sentence:
            emission[label_ids[label], word_ids.get(word, 0)] += 1
    model = CategoricalHMM(len(labels), n_features=len(word_ids) + 1, init_params="", n_iter=1)
    model.startprob_, model.transmat_, model.emissionprob_ = (
        table / table.sum(axis=-1, keepdims=True) for table in (start, transition, emission)
    )
    return model, labels, lambda sentence: numpy.array([[word_ids.get(w, 0)] for w in sentence])


def train_hmmlearn(corpus):
    model, labels, encode_words = build_hmmlearn_model(corpus)

    def load_tagger():
        model_copy = pickle.loads(pickle.dumps(model))
        return lambda words: [labels[n] for n in model_copy.predict(encode_words(words))]

    return load_tagger


def compute_word_shape(word):
    categories = "".join(
        "X" if c.isupper() else "x" if c.islower() else "d" if c.isdigit() else c for c in word
    )
    return REPEATED_CHARACTER_PATTERN.sub(r"\1", categories)


REPEATED_CHARACTER_PATTERN = re.compile(r"(.)\1+")


def extract_crfsuite_features(words):
    """Return 21 features for each of `words`, computing each lowercase form and shape once."""
    lowercase_words = ["<s>", "<s>", *(word.lower() for word in words), "</s>", "</s>"]
    shapes = ["<s>", "<s>", *map(compute_word_shape, words), "</s>", "</s>"]
    features = []
    for i, word in enumerate(words, start=2):
        w, previous_word, next_word = (
            lowercase_words[i],
            lowercase_words[i - 1],
            lowercase_words[i + 1],
        )
        features.append([
            "bias", "W=" + word, "w=" + w,
            "s=" + shapes[i], "s-1=" + shapes[i - 1], "s+1=" + shapes[i + 1],
            "p1=" + w[:1], "p2=" + w[:2], "p3=" + w[:3],
            "x1=" + w[-1:], "x2=" + w[-2:], "x3=" + w[-3:], "x4=" + w[-4:],
            "w-1=" + previous_word, "w+1=" + next_word,
            "w-2=" + lowercase_words[i - 2], "w+2=" + lowercase_words[i + 2],
            "x-1=" + previous_word[-3:], "x+1=" + next_word[-3:],
            f"b-={previous_word} {w}", f"b+={w} {next_word}",
        ])  # fmt: skip
    return features


def iter_crfsuite_examples(corpus):
    return (
        (extract_crfsuite_features(get_words(sentence)), get_labels(sentence))
        for sentence in corpus
    )


def train_crfsuite(examples, algorithm, settings):
    """Train on (features, labels) `examples`, and return a function that opens the tagger."""
    import pycrfsuite

    trainer = pycrfsuite.Trainer(algorithm, {"feature.possible_transitions": 1, **settings}, False)
    for features, labels in examples:
        trainer.append(features, labels)
    directory = tempfile.TemporaryDirectory()
    trainer.train(str(Path(directory.name, "model")))

    def open_tagger():
        tagger = pycrfsuite.Tagger()
        tagger.open(str(Path(directory.name, "model")))
        return tagger

    return open_tagger


def build_crfsuite_loader(open_tagger, extract_features=extract_crfsuite_features):
    def load_tagger():
        tagger = open_tagger()
        return lambda words: tagger.tag(extract_features(words))

    return load_tagger


def train_crfsuite_perceptron(corpus):
    return build_crfsuite_loader(
        train_crfsuite(iter_crfsuite_examples(corpus), "ap", {"max_iterations": 10})
    )


def train_crfsuite_lbfgs(corpus):
    return build_crfsuite_loader(
        train_crfsuite(iter_crfsuite_examples(corpus), "lbfgs", LBFGS_SETTINGS)
    )


def train_crfsuite_with_default_features(corpus):
    """Train CRFsuite on `corpus` by L-BFGS, and return a loader.

    The features are tagtrellis's defaults, including the jackknifed tag dictionary.
    """

    def list_feature_names(extract_features, words, span):
        return [list(extract_features(words, i)) for i in span]

    default_features, folds = split_into_folds(split_into_pieces(corpus, PIECE_LENGTH), None, None)
    examples = (
        (list_feature_names(extract_features, words, span), gold_labels[span.start : span.stop])
        for fold, extract_features in folds
        for words, gold_labels, span in fold
    )
    open_tagger = train_crfsuite(examples, "lbfgs", LBFGS_SETTINGS)

    def load_tagger():
        features_copy = pickle.loads(pickle.dumps(default_features))
        return build_crfsuite_loader(
            open_tagger, lambda words: list_feature_names(features_copy, words, range(len(words)))
        )()

    return load_tagger


PEER_TRAINERS = {
    "NLTK HMM": train_nltk_hmm,
    "hmmlearn": train_hmmlearn,
    "TnT": train_tnt,
    "NLTK perceptron": train_nltk_perceptron,
    "CRFsuite perceptron": train_crfsuite_perceptron,
    "CRFsuite L-BFGS": train_crfsuite_lbfgs,
    "CRFsuite L-BFGS, our features": train_crfsuite_with_default_features,
}
