"""Accuracy, training time and tagging speed of every tagger and of the peer libraries."""

import pickle
from dataclasses import replace
from functools import partial
from itertools import islice, product
from math import inf
from multiprocessing import Pool
from types import SimpleNamespace

import tagtrellis
from tagtrellis.bundled import read_catalogue
from tagtrellis.learning.evaluation import score_tagger
from tagtrellis.learning.sentences import get_labels, get_words
from tagtrellis.storage.model_file import from_json, to_json
from tests.benchmarks.measurement import (
    CORPORA,
    count_tokens,
    load_corpus,
    load_sentences,
    measure_speeds,
    print_row,
    print_table_header,
    time_call,
)
from tests.benchmarks.peers import PEER_TRAINERS

TRAINERS = {"HMM": tagtrellis.train_hmm, "trigram HMM": tagtrellis.train_trigram} | {
    kind: partial(tagtrellis.train_linear, kind=kind.lower())
    for kind in ("MEMM", "perceptron", "hinge", "CRF")
}
TRAINERS["neural"] = tagtrellis.train_neural
TAGGING_ROUND_COUNT = 5
# Each tagger is timed next to the peer that it is compared with, so both run under a similar load.
TIMING_ORDER = [
    "HMM", "TnT", "trigram HMM", "hmmlearn", "NLTK HMM", "perceptron", "NLTK perceptron", "hinge",
    "neural", "MEMM", "CRFsuite L-BFGS", "CRF", "CRFsuite perceptron",
    "CRFsuite L-BFGS, our features",
]  # fmt: skip


def train_tagger(tagger_name, sentences):
    """Train the tagger `tagger_name` on `sentences`; return its loader and the CPU seconds."""
    if tagger_name in PEER_TRAINERS:
        return time_call(PEER_TRAINERS[tagger_name], sentences)
    model, seconds = time_call(TRAINERS[tagger_name], sentences)
    pickled_model = pickle.dumps(from_json(to_json(model)))  # a pickle holds no cache
    return partial(load_tagger, pickled_model), seconds


def load_tagger(pickled_model):
    """Return the `tag` method of `pickled_model`, rebuilt by its constructor as in `load`."""
    return replace(pickle.loads(pickled_model)).tag


def format_score(load_tag_function, sentences):
    return f"{100 * score_tagger(sentences, SimpleNamespace(tag=load_tag_function())):.2f}"


def benchmark_speeds(data_directory):
    """Print the accuracy, training time and speed of each tagger on EWT in `data_directory`."""
    train_corpus, test_corpus = (
        load_corpus(data_directory, "EWT UPOS", split) for split in ("train", "test")
    )
    loaders, training_seconds = {}, {}
    for tagger_name in TIMING_ORDER:
        loaders[tagger_name], training_seconds[tagger_name] = train_tagger(
            tagger_name, train_corpus
        )
    speeds = measure_speeds(loaders, load_sentences(data_directory, "test"), TAGGING_ROUND_COUNT)
    print_table_header("EWT UPOS", "tagger", "accuracy", "training, s", "tokens/s")
    for tagger_name in [*TRAINERS, *PEER_TRAINERS]:
        print_row(
            tagger_name,
            format_score(loaders[tagger_name], test_corpus),
            training_seconds[tagger_name],
            speeds[tagger_name],
        )
    linear_loaders = {
        tagger_name: loaders[tagger_name]
        for tagger_name in ("perceptron", "NLTK perceptron", "hinge", "CRF")
    }
    print_table_header("EWT's training text", "tagger", "tokens/s")
    training_text = load_sentences(data_directory, "train")
    for tagger_name, tokens_per_second in measure_speeds(linear_loaders, training_text, 2).items():
        print_row(tagger_name, tokens_per_second)


def benchmark_accuracy(data_directory):
    """Print the test scores on each corpus in `data_directory` except EWT UPOS.

    Two worker processes run in parallel, because no time is reported.
    """
    corpus_names = list(CORPORA)[1:]
    tagger_names = [
        *TRAINERS,
        "TnT",
        *(name for name in PEER_TRAINERS if name.startswith("CRFsuite")),
    ]
    print_table_header("Other corpora", "tagger", *corpus_names)
    with Pool(2, maxtasksperchild=1) as pool:
        scores = pool.imap(
            partial(train_and_score, data_directory), product(tagger_names, corpus_names)
        )
        for tagger_name in tagger_names:
            print_row(tagger_name, *islice(scores, len(corpus_names)))


def train_and_score(data_directory, job):
    tagger_name, corpus_name = job
    load_tag_function, _ = train_tagger(
        tagger_name, load_corpus(data_directory, corpus_name, "train")
    )
    return format_score(load_tag_function, load_corpus(data_directory, corpus_name, "test"))


def benchmark_bundled_models(data_directory):
    print_table_header(
        "Bundled models", "model", "test score", "impossible gold paths", "cells a word"
    )
    for model_name in filter(lambda model_name: model_name.startswith("en-"), read_catalogue()):
        model = tagtrellis.load(model_name)
        test_corpus = load_corpus(
            data_directory, "UNER" if "ner" in model_name else "EWT UPOS", "test"
        )
        hmm_statistics = [None, None]
        if model.kind == "hmm":
            trellises = [model.trellis(get_words(sentence)) for sentence in test_corpus]
            scores = list(
                map(tagtrellis.path_score, trellises, map(get_labels, test_corpus), strict=True)
            )
            cell_count = sum(len(column) for trellis in trellises for column in trellis.emission)
            hmm_statistics = [
                f"{scores.count(-inf)} of {len(test_corpus):,}",
                cell_count / count_tokens(test_corpus),
            ]
        print_row(
            f"`{model_name}`", f"{100 * score_tagger(test_corpus, model):.2f}", *hmm_statistics
        )
