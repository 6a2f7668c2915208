"""Small models of every kind, which load quickly and whose scores the tests can recompute."""

import pytest

import tagtrellis
from tagtrellis.bundled import TINY_CORPUS

KINDS = ("hmm", "trigram", "memm", "crf", "perceptron", "hinge")
NER_SENTENCE = "Ann/B-PER Lee/I-PER saw/O New/B-LOC York/I-LOC and/O Bob/B-PER"
SPECIAL_WORDS = [
    "[/]",
    "[UNK]",
    "[@click=app.quit]x",
    "\x1b]0;title\x07",
    "東京",
    "a\u202eb",
    "x" * 90,
]


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """Return the path of a model of each kind trained on the tiny corpus, and of an NER model."""
    directory, corpus = tmp_path_factory.mktemp("models"), tagtrellis.read_corpus(TINY_CORPUS)
    models_by_kind = {kind: tagtrellis.train_linear(corpus, kind, epochs=2) for kind in KINDS[2:]}
    models_by_kind["hmm"] = tagtrellis.train_hmm(corpus)
    models_by_kind["neural"] = tagtrellis.train_neural(corpus, epochs=2)
    models_by_kind["trigram"] = tagtrellis.train_trigram(corpus)
    models_by_kind["ner"] = tagtrellis.train_linear(
        [[tuple(token.split("/")) for token in NER_SENTENCE.split()]] * 3
    )
    for name, model in models_by_kind.items():
        tagtrellis.save(model, directory / f"{name}.json")
    return {name: str(directory / f"{name}.json") for name in models_by_kind}
