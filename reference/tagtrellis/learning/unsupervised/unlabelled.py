"""Input parsing and unknown-word emissions for the unsupervised trainers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import exp, log, log1p
from typing import Any, NamedTuple

from tagtrellis import validation
from tagtrellis.errors import InputError
from tagtrellis.features.unknown_words import UNK
from tagtrellis.models.hmm import HMM
from tagtrellis.validation import check_strings, check_words

# A sentence is its words. Any of them may be a (word, label) pair instead, and a label of None
# or "" (NLTK's form of unlabelled text) is no label.
type Text = Iterable[Sequence[str | tuple[str, str | None]]]


class ObservedSentence(NamedTuple):
    words: list[str]
    pins: dict[int, str]  # the labels that are known, by position


def parse_sentences(text: Text) -> list[ObservedSentence]:
    """Return the sentences of `text` that are not empty."""
    sentences = []
    for tokens in text:
        check_words(tokens)
        pairs = list(map(_to_pair, tokens))
        check_strings(word for word, _ in pairs)
        pins = {i: label for i, (_, label) in enumerate(pairs) if label not in (None, "")}
        if pairs:
            sentences.append(ObservedSentence([word for word, _ in pairs], pins))
    if not sentences:
        raise InputError("there are no sentences to learn from")
    return sentences


def _to_pair(token: Any) -> Any:
    return token if isinstance(token, tuple | list) and len(token) == 2 else (token, None)


def build_state_names(state_count: int, sentences: Iterable[ObservedSentence] = ()) -> list[str]:
    """Return `state_count` names: the pinned labels of `sentences`, then S1, S2, and so on."""
    validation.check_label_count(state_count)
    names = dict.fromkeys(label for sentence in sentences for label in sentence.pins.values())
    if state_count < max(len(names), 1):
        raise InputError(f"the number of states must be >= {max(len(names), 1)}, got {state_count}")
    new_names = [name for n in range(1, state_count + 1) if (name := f"S{n}") not in names]
    return [*names, *new_names][:state_count]


def add_unknown_word(hmm: HMM, sentences: Iterable[ObservedSentence]) -> HMM:
    """Return `hmm` with an UNK emission for each state, estimated from the total probability of the
    words that occur once in `sentences`.
    """
    word_counts = Counter(word for sentence in sentences for word in sentence.words)
    unknown_probabilities = dict.fromkeys(hmm.labels, 1e-9)
    for (tag, word), score in hmm.emission.items():
        if isinstance(word, str) and word_counts[word] == 1:
            unknown_probabilities[tag] += exp(score)
    emission = dict(hmm.emission)
    emission.update(
        ((tag, UNK), log(probability)) for tag, probability in unknown_probabilities.items()
    )
    return replace(
        hmm, emission={key: s - log1p(unknown_probabilities[key[0]]) for key, s in emission.items()}
    )
