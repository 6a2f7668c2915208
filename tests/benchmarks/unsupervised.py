"""Benchmarks of unsupervised learning, on the EWT training text."""

from itertools import pairwise

import tagtrellis as tt
from tagtrellis.corpus.metrics import compute_many_to_one
from tagtrellis.learning.evaluation import build_scorer
from tagtrellis.learning.sentences import get_labels
from tagtrellis.learning.unsupervised.baum_welch import build_random_hmm, run_em_step
from tagtrellis.learning.unsupervised.unlabelled import parse_sentences
from tests.benchmarks.measurement import (
    count_tokens,
    load_corpus,
    load_sentences,
    print_row,
    print_table_header,
    time_call,
)

STATE_COUNT = 17


def benchmark_baum_welch(data_directory):
    from hmmlearn.hmm import CategoricalHMM
    from nltk.tag.hmm import HiddenMarkovModelTrainer

    sentences = load_sentences(data_directory, "train")
    sentence_subset, unlabelled_sentences = sentences[::10], parse_sentences(sentences)
    word_ids = {word: n for n, word in enumerate({word for words in sentences for word in words})}
    nltk_trainer = HiddenMarkovModelTrainer(range(STATE_COUNT), list(word_ids))
    hmmlearn_model = CategoricalHMM(STATE_COUNT, n_iter=1, implementation="scaling", random_state=0)
    concatenated_ids = [[word_ids[word]] for words in sentences for word in words]
    runs = {
        "tagtrellis": (
            sentences,
            run_em_step,
            build_random_hmm(STATE_COUNT, unlabelled_sentences),
            unlabelled_sentences,
        ),
        "NLTK": (
            sentence_subset,
            run_nltk_em_step,
            nltk_trainer,
            [[(w, None) for w in words] for words in sentence_subset],
        ),
        "hmmlearn": (sentences, hmmlearn_model.fit, concatenated_ids, list(map(len, sentences))),
    }
    print_table_header(
        "One Baum-Welch iteration, 17 states", "library", "tokens", "seconds", "tokens/s"
    )
    for library_name, (input_sentences, *call_arguments) in runs.items():
        seconds = time_call(*call_arguments)[1]
        print_row(
            library_name,
            f"{count_tokens(input_sentences):,}",
            seconds,
            count_tokens(input_sentences) / seconds,
        )


def run_nltk_em_step(trainer, sequences):
    from contextlib import redirect_stdout

    with redirect_stdout(None):
        trainer.train_unsupervised(sequences, max_iterations=1)


def benchmark_tag_induction(data_directory):
    sentences = load_sentences(data_directory, "train")
    gold_labels = list(map(get_labels, load_corpus(data_directory, "EWT UPOS", "train")))
    learners = {
        "Baum-Welch, 20 iterations": lambda: tt.train_baum_welch(
            sentences, STATE_COUNT, iterations=20
        ),
        "collapsed Gibbs, 100 sweeps": lambda: tt.train_gibbs(sentences, STATE_COUNT),
        "clusters": lambda: tt.train_clusters(sentences, STATE_COUNT),
    }
    print_table_header("17 induced labels", "learner", "many-to-one accuracy", "seconds")
    for learner_name, train_model in learners.items():
        model, seconds = time_call(train_model)
        print_row(
            learner_name,
            f"{100 * compute_many_to_one(gold_labels, list(map(model.tag, sentences))):.1f}",
            seconds,
        )


def benchmark_clusters(data_directory):
    reports = []
    hmm, seconds = time_call(
        tt.train_clusters, load_sentences(data_directory, "train"), 100, report=reports.append
    )
    is_monotonic = all(
        current.objective >= previous.objective for previous, current in pairwise(reports)
    )
    train_corpus = load_corpus(data_directory, "UNER", "train")
    score_model = build_scorer(load_corpus(data_directory, "UNER", "test"))
    scores = [
        score_model(tt.train_linear(train_corpus, min_count=1, clusters=c))
        for c in (None, tt.clusters_of(hmm))
    ]
    print_table_header(
        "100 clusters", "seconds", "passes", "objective never fell", "UNER F1 without", "with"
    )
    print_row(seconds, len(reports), is_monotonic, *(f"{100 * score:.2f}" for score in scores))
