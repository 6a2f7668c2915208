"""Decoder speed on real sentences, and its scaling with sequence length and label count."""

import tracemalloc
from math import exp
from random import Random

import tagtrellis as tt
from tagtrellis.inference.decoders import DECODERS
from tagtrellis.learning.unsupervised.baum_welch import build_random_hmm
from tagtrellis.learning.unsupervised.unlabelled import parse_sentences
from tests.benchmarks import peers
from tests.benchmarks.measurement import (
    build_sequence,
    load_corpus,
    load_sentences,
    measure_speed,
    print_row,
    print_table_header,
    time_call,
)

INFERENCE_JOBS = {
    decoder: lambda trellis, decoder=decoder: tt.decode(trellis, decoder) for decoder in DECODERS
}
INFERENCE_JOBS |= {
    "beam of paths": lambda trellis: tt.decode(trellis, "beam", recombine=False),
    "gibbs, annealed": lambda trellis: tt.decode(
        trellis,
        "gibbs",
        samples=20,
        start="random",
        inverse_temperature=0.1,
        anneal=0.1,
        estimate="last",
    ),
    "marginals": lambda trellis: tt.forward_backward(trellis).marginals,
    "10 best": lambda trellis: tt.k_best(trellis, 10),
    "one sample": lambda trellis: next(tt.sample_paths(trellis, Random(0))),
}
UNSUPPORTED_KINDS = {"local": ["memm"], "right-to-left": ["memm", "trigram"]}


def benchmark_decoders(data_directory):
    sentences = load_sentences(data_directory, "test")[::4]
    train_corpus = load_corpus(data_directory, "EWT UPOS", "train")
    models = [tt.load(f"en-pos-{kind}") for kind in ("hmm", "trigram", "memm", "crf")]
    hmmlearn_model, _, encode_words = peers.build_hmmlearn_model(train_corpus)
    crfsuite_tagger = peers.train_crfsuite(
        peers.iter_crfsuite_examples(train_corpus), "lbfgs", {"max_iterations": 3}
    )()

    def compute_crfsuite_marginals(words):
        crfsuite_tagger.set(peers.extract_crfsuite_features(words))
        labels = crfsuite_tagger.labels()
        return [[crfsuite_tagger.marginal(label, i) for label in labels] for i in range(len(words))]

    peer_jobs = {
        "viterbi": [
            lambda w: hmmlearn_model.predict(encode_words(w)),
            lambda w: crfsuite_tagger.tag(peers.extract_crfsuite_features(w)),
        ],
        "marginals": [
            lambda w: hmmlearn_model.predict_proba(encode_words(w)),
            compute_crfsuite_marginals,
        ],
    }
    print_table_header(
        "Decoders, tokens/s",
        "job",
        "HMM",
        "trigram",
        "MEMM",
        "CRF",
        "hmmlearn",
        "CRFsuite",
    )
    for job_name, run_job in INFERENCE_JOBS.items():
        sentence_subset = sentences[:: 10 if "gibbs" in job_name else 1]
        speeds = [
            measure_speed(
                lambda w, run_job=run_job, m=model: run_job(m.trellis(w)), sentence_subset
            )
            if model.kind not in UNSUPPORTED_KINDS.get(job_name, ())
            else None
            for model in models
        ]
        peer_speeds = [
            measure_speed(run_peer, sentence_subset) for run_peer in peer_jobs.get(job_name, [])
        ]
        print_row(job_name, *speeds, *(peer_speeds or [None, None]))


def benchmark_sequence_lengths(data_directory):
    hmm, crf = tt.load("en-pos-hmm"), tt.load("en-pos-crf")
    hmmlearn_model, _, encode_words = peers.build_hmmlearn_model(
        load_corpus(data_directory, "EWT UPOS", "train")
    )
    jobs = {
        "HMM": hmm.tag,
        "CRF": crf.tag,
        "HMM marginals": lambda words: INFERENCE_JOBS["marginals"](hmm.trellis(words)),
        "hmmlearn": lambda words: hmmlearn_model.predict(encode_words(words)),
    }
    print_table_header("One long sequence, tokens/s", "tokens", *jobs, "HMM peak, MB")
    for length in 1, 100, 10_000, 100_000:
        words = build_sequence(load_sentences(data_directory, "train"), length)
        speeds = [
            measure_speed(run_job, [words] * max(1, 2000 // length)) for run_job in jobs.values()
        ]
        tracemalloc.start()
        hmm.tag(words)
        print_row(f"{length:,}", *speeds, tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()


def benchmark_label_counts(data_directory):
    """Time inference on dense random tables, which are the worst case for pruning."""
    from hmmlearn.hmm import CategoricalHMM

    words = Random(0).choices("0123456789", k=1000)
    print_table_header(
        "Dense random HMMs, tokens/s", "labels", "Viterbi", "hmmlearn", "marginals", "hmmlearn"
    )
    for label_count in 2, 17, 49, 470:
        hmm = build_random_hmm(label_count, parse_sentences([words]), has_stop=False)
        peer_model = CategoricalHMM(label_count)
        sequence = words[: 300 if label_count > 100 else None]
        peer_model.startprob_ = [exp(hmm.start[y]) for y in hmm.labels]
        peer_model.transmat_ = [[exp(hmm.transition[p, y]) for y in hmm.labels] for p in hmm.labels]
        peer_model.emissionprob_ = [
            [exp(hmm.emission[y, str(w)]) for w in range(10)] for y in hmm.labels
        ]
        symbol_ids = [[int(word)] for word in sequence]
        durations = [
            time_call(hmm.tag, sequence)[1],
            time_call(peer_model.predict, symbol_ids)[1],
            time_call(INFERENCE_JOBS["marginals"], hmm.trellis(sequence))[1],
            time_call(peer_model.predict_proba, symbol_ids)[1],
        ]
        print_row(label_count, *(len(sequence) / seconds for seconds in durations))
