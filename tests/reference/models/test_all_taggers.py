"""Properties that all taggers share."""

import os
import pickle
import subprocess
import sys
from functools import partial
from itertools import product

import pytest

import tagtrellis as tt
from tagtrellis.learning.sentences import get_labels, get_words
from tagtrellis.spans import find_spans
from tests.reference.random_inputs import NER_SENTENCES, TINY_SENTENCES, parse_corpus

TRAINERS = {"hmm": tt.train_hmm, "trigram": tt.train_trigram, "neural": tt.train_neural} | {
    kind: partial(tt.train_linear, kind=kind) for kind in ("memm", "crf", "perceptron", "hinge")
}
parametrize_trainers = pytest.mark.parametrize("train_model", TRAINERS.values(), ids=TRAINERS)


@parametrize_trainers
def test_tagger_fits_a_small_corpus_and_is_picklable(train_model):
    model = train_model([[], *TINY_SENTENCES])
    correct_count = sum(
        model.tag(get_words(sentence)) == get_labels(sentence) for sentence in TINY_SENTENCES
    )
    assert correct_count >= 0.85 * len(TINY_SENTENCES)
    assert model.tag([]) == []
    assert model.knows("owl") and not model.knows("OWL")
    words = ["Owls", "will", "glorp"]
    assert tt.viterbi(pickle.loads(pickle.dumps(model)).trellis(words)) == tt.viterbi(
        model.trellis(words)
    )


@parametrize_trainers
def test_tagger_trained_on_valid_iob2_predicts_valid_iob2(train_model):
    model = train_model(NER_SENTENCES * 12)
    for words in product(["York", "Lee", "in", "New", "zzz"], repeat=3):
        labels = model.tag(list(words))
        assert find_spans(labels, strict="iob2") == find_spans(labels)


@parametrize_trainers
def test_tagger_trained_on_iob1_is_not_constrained_to_iob2(train_model):
    model = train_model(parse_corpus("Ann/I-PER Bob/B-PER met/O Eve/I-PER") * 5)
    assert model.tag(["Ann", "Bob", "met", "Eve"]) == ["I-PER", "B-PER", "O", "I-PER"]


@parametrize_trainers
def test_single_label_corpus_is_accepted_and_empty_corpus_is_rejected(train_model):
    assert train_model(parse_corpus("a/X")).tag(["b", "c"]) == ["X", "X"]
    with pytest.raises(tt.InputError, match="no sentences"):
        train_model([[]])


TRAINING_SCRIPT = """
import hashlib, json, tagtrellis as tt
from tagtrellis.bundled import TINY_CORPUS
from tagtrellis.storage.model_file import to_json
corpus = tt.read_corpus(TINY_CORPUS)
text = [[word for word, _ in sentence] for sentence in corpus]
models = [tt.train_hmm(corpus), tt.train_trigram(corpus), tt.train_clusters(text, 5)]
models += [tt.train_linear(corpus, k, epochs=2) for k in ("memm", "crf", "perceptron", "hinge")]
models += [tt.train_baum_welch(text, 3, iterations=2), tt.train_gibbs(text, 3, iterations=2)]
models += [tt.train_classifier([(words, words[-1]) for words in text])]
for model in models:
    print(hashlib.sha256(json.dumps(to_json(model)).encode()).hexdigest())
"""


def test_training_is_deterministic_across_hash_seeds():
    def compute_model_digests(hash_seed):
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        return subprocess.check_output(
            [sys.executable, "-c", TRAINING_SCRIPT], env=environment
        ).split()

    digests = compute_model_digests("1")
    assert len(set(digests)) == 10
    assert digests == compute_model_digests("2")
