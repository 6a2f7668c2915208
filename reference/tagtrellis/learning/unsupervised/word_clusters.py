"""Word clusters: the class-based bigram HMM of Brown et al., found by exchanging words.

Each word belongs to one class, so p(w | w') = p(c | c') · p(w | c). With relative frequencies for
both, and h(n) = n·log n, the log-likelihood of the text is

    Σ over c', c of h(n(c', c)) - 2 · Σ over c of h(n(c)) + a constant              (clusters)

The exchange algorithm moves each word to the class that maximizes that sum. Its current class is
a candidate, so the likelihood never decreases. Only the row and the column of a class
change, and only at the classes of the word's neighbours, so each gain is cheap to compute.

>>> text = [line.split() for line in ["the owl", "a bat", "the bat", "a cat", "the cat"]]
>>> clusters_of(train_clusters(text, 2))
{'the': 'S1', 'a': 'S1', 'owl': 'S2', 'bat': 'S2', 'cat': 'S2'}
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from math import log

from tagtrellis.errors import InputError
from tagtrellis.learning.counting import train_hmm
from tagtrellis.learning.progress import Progress, ProgressCallback, ignore_progress
from tagtrellis.learning.unsupervised.unlabelled import (
    Text,
    add_unknown_word,
    build_state_names,
    parse_sentences,
)
from tagtrellis.models.hmm import HMM
from tagtrellis.transitions import State
from tagtrellis.trellis import START


class ExchangeClustering:
    """State of the exchange algorithm. Classes count from 0; an extra class contains only START."""

    def __init__(self, sentences: Sequence[Sequence[str]], class_count: int) -> None:
        self.word_counts = Counter(word for words in sentences for word in words)
        self.left_neighbours: dict[State, dict[State, int]] = defaultdict(dict)
        self.right_neighbours: dict[State, dict[State, int]] = defaultdict(dict)
        bigrams = Counter(pair for words in sentences for pair in pairwise([START, *words, START]))
        self.words = [word for word, _ in self.word_counts.most_common()]
        # Convention: the commonest words start in a class each, and all the rest in the last.
        self.word_classes: dict[State, int] = {
            w: min(n, class_count - 1) for n, w in enumerate(self.words)
        }
        self.word_classes[START] = class_count
        self.pair_counts = [[0] * (class_count + 1) for _ in range(class_count + 1)]  # n(c', c)
        self.class_sizes = [0] * class_count  # n(c)
        for (left_word, right_word), count in bigrams.items():
            self.left_neighbours[right_word][left_word] = self.right_neighbours[left_word][
                right_word
            ] = count
            self.pair_counts[self.word_classes[left_word]][self.word_classes[right_word]] += count
        for word, count in self.word_counts.items():
            self.class_sizes[self.word_classes[word]] += count
        self.h = [n * log(n or 1) for n in range(bigrams.total() + 1)]
        self.constant_term = (
            sum(self.h[n] for n in self.word_counts.values()) - self.h[len(sentences)]
        )

    def compute_log_likelihood(self) -> float:
        """Return equation (clusters)."""
        pair_term = sum(self.h[count] for row in self.pair_counts for count in row)
        return pair_term - 2 * sum(self.h[size] for size in self.class_sizes) + self.constant_term

    def reassign_word(self, word: str) -> bool:
        """Assign `word` to the class with the highest gain, and return whether it changed."""
        old_class = self.word_classes[word]
        left_counts = self.count_neighbour_classes(self.left_neighbours[word], word)
        right_counts = self.count_neighbour_classes(self.right_neighbours[word], word)
        self.update_counts(word, left_counts, right_counts, -1)
        gains = self.compute_gains(word, left_counts, right_counts)
        if max(gains) > gains[old_class] + 1e-6:
            self.word_classes[word] = gains.index(max(gains))
        self.update_counts(word, left_counts, right_counts, +1)
        return self.word_classes[word] != old_class

    def compute_gains(
        self, word: str, left_counts: Counter[int], right_counts: Counter[int]
    ) -> list[float]:
        """Return the gain in (clusters) from adding the unassigned `word` to each class."""
        h, pair_counts, repeat_count = (
            self.h,
            self.pair_counts,
            self.right_neighbours[word].get(word, 0),
        )
        gains = []
        for c, size in enumerate(self.class_sizes):
            row = pair_counts[c]
            gain = (
                h[row[c] + left_counts.get(c, 0) + right_counts.get(c, 0) + repeat_count]
                - h[row[c]]
            )
            for other_class, count in right_counts.items():
                if other_class != c:
                    gain += h[row[other_class] + count] - h[row[other_class]]
            for other_class, count in left_counts.items():
                if other_class != c:
                    gain += h[pair_counts[other_class][c] + count] - h[pair_counts[other_class][c]]
            gains.append(gain - 2 * (h[size + self.word_counts[word]] - h[size]))
        return gains

    def count_neighbour_classes(self, neighbours: dict[State, int], word: str) -> Counter[int]:
        """Count the `neighbours` on one side of `word` by class, without `word` itself."""
        counts: Counter[int] = Counter()
        for neighbour, count in neighbours.items():
            if neighbour != word:
                counts[self.word_classes[neighbour]] += count
        return counts

    def update_counts(
        self, word: str, left_counts: Counter[int], right_counts: Counter[int], sign: int
    ) -> None:
        """Add the counts of `word` to its class if `sign` is +1, or remove them if it is -1."""
        c = self.word_classes[word]
        self.class_sizes[c] += sign * self.word_counts[word]
        self.pair_counts[c][c] += sign * self.right_neighbours[word].get(word, 0)
        for other_class, count in left_counts.items():
            self.pair_counts[other_class][c] += sign * count
        for other_class, count in right_counts.items():
            self.pair_counts[c][other_class] += sign * count


def train_clusters(
    text: Text, classes: int, *, passes: int = 10, report: ProgressCallback = ignore_progress
) -> HMM:
    """Cluster the words of `text` into `classes` classes, and return the HMM with those states.
    Training ends after `passes` passes, or after a pass that changes no class.
    """
    class_names, sentences = build_state_names(classes), parse_sentences(text)
    if passes < 1:
        raise InputError(f"passes must be >= 1, got {passes}")
    clustering = ExchangeClustering([sentence.words for sentence in sentences], classes)
    for pass_number in range(1, passes + 1):
        changed_count = sum(map(clustering.reassign_word, clustering.words))
        report(
            Progress(
                pass_number,
                passes,
                len(sentences),
                len(sentences),
                clustering.compute_log_likelihood(),
            )
        )
        if not changed_count:
            break
    corpus = [
        [(w, class_names[clustering.word_classes[w]]) for w in words] for words, _ in sentences
    ]
    return add_unknown_word(train_hmm(corpus, unknown="none", emission_k=0.0), sentences)


def clusters_of(hmm: HMM) -> dict[str, str]:
    """Map each word of `hmm` to the state with its highest emission, for `train_linear`."""
    if not isinstance(hmm, HMM):
        raise InputError(f"clusters come from an HMM, not from a model of kind {hmm.kind}")
    return {
        word: max(column, key=column.__getitem__)
        for word, column in hmm.emissions_by_symbol.items()
        if isinstance(word, str) and column
    }
