"""Feature columns: EWT's UPOS as a feature for XPOS and for named entities, beside CRFsuite."""

from collections import defaultdict

import tagtrellis as tt
from tagtrellis.corpus.metrics import compute_accuracy, score_spans
from tagtrellis.learning.pieces import PIECE_LENGTH, split_into_pieces
from tagtrellis.learning.sentences import get_labels, get_words
from tagtrellis.learning.training import split_into_folds
from tests.benchmarks import peers
from tests.benchmarks.measurement import (
    count_tokens,
    load_corpus,
    print_row,
    print_table_header,
    time_call,
)


def load_corpus_with_upos(data_directory, corpus_name, split):
    """Return the sentences of `corpus_name` that EWT also has, with (word, UPOS) tokens."""
    tokens_by_words = defaultdict(list)
    for sentence in load_corpus(data_directory, "EWT UPOS", split):
        tokens_by_words[tuple(get_words(sentence))].append(sentence)
    return [
        list(zip(matches.pop(0), get_labels(sentence), strict=True))
        for sentence in load_corpus(data_directory, corpus_name, split)
        if (matches := tokens_by_words[tuple(get_words(sentence))])
    ]


def remove_columns(corpus):
    return [[(token[0], label) for token, label in sentence] for sentence in corpus]


def train_crfsuite_with_columns(corpus):
    features, folds = split_into_folds(
        split_into_pieces(corpus, PIECE_LENGTH), None, None, ["upos"]
    )
    examples = (
        ([list(fold_features(tokens, i)) for i in span], gold[span.start : span.stop])
        for fold, fold_features in folds
        for tokens, gold, span in fold
    )
    tagger = peers.train_crfsuite(examples, "lbfgs", peers.LBFGS_SETTINGS)()
    return lambda tokens: tagger.tag([list(features(tokens, i)) for i in range(len(tokens))])


TRAINERS = {
    "CRF, words only": lambda corpus: tt.train_linear(remove_columns(corpus)).tag,
    "CRF, with UPOS": lambda corpus: tt.train_linear(corpus, feature_columns=["upos"]).tag,
    "CRFsuite L-BFGS, the same features": train_crfsuite_with_columns,
}


def benchmark_feature_columns(data_directory):
    print_table_header("Feature columns", "labels", "tagger", "score", "training, s", "tokens/s")
    for corpus_name in "EWT XPOS", "UNER":
        train_corpus, test_corpus = (
            load_corpus_with_upos(data_directory, corpus_name, split) for split in ("train", "test")
        )
        gold = list(map(get_labels, test_corpus))
        for name, train_tagger in TRAINERS.items():
            tag_tokens, training_seconds = time_call(train_tagger, train_corpus)
            corpus = remove_columns(test_corpus) if "words only" in name else test_corpus
            predicted, seconds = time_call(list, map(tag_tokens, map(get_words, corpus)))
            score = (
                score_spans(gold, predicted).micro.f1
                if corpus_name == "UNER"
                else compute_accuracy(gold, predicted)
            )
            print_row(
                corpus_name,
                name,
                f"{100 * score:.2f}",
                training_seconds,
                count_tokens(gold) / seconds,
            )
