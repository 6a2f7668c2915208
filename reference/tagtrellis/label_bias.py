"""Label bias: a task that an MEMM fails and a CRF with the same features solves.

Run it with `python -m tagtrellis.label_bias`.

The words "rib" and "rob" are spelled out, and every letter is labelled with the word it is in. The
first letter does not distinguish them, so the MEMM prefers the more frequent, rib. The "o" should
reverse that. But the transition probabilities out of a state sum to 1 for any letter, and in
training RIB is only followed by RIB. So the "o" cannot lower the score of that path. A CRF
normalizes over whole paths, so the "o" can raise one path above the other.

>>> for line in iter_result_lines():
...     print(line)
memm: r/RIB i/RIB b/RIB   r/RIB o/RIB b/RIB
crf:  r/RIB i/RIB b/RIB   r/ROB o/ROB b/ROB
"""

from collections.abc import Iterator, Sequence

from tagtrellis.corpus.formats.inline import format_slashes
from tagtrellis.learning.training import train_linear

CORPUS = [[(letter, word.upper()) for letter in word] for word in ["rib", "rib", "rib", "rob"] * 10]


def extract_no_features(letters: Sequence[str], i: int) -> dict[str, float]:
    return {}


def extract_edge_features(letters: Sequence[str], i: int, previous: str | None) -> dict[str, float]:
    return {f"{letters[i]} after {previous}": 1.0}


def iter_result_lines() -> Iterator[str]:
    for kind in "memm", "crf":
        model = train_linear(
            CORPUS, kind, features=extract_no_features, edge_features=extract_edge_features
        )
        tagged_words = [format_slashes(word, model.tag(list(word))) for word in ("rib", "rob")]
        yield f"{kind + ':':5} {'   '.join(tagged_words)}"


if __name__ == "__main__":
    print(*iter_result_lines(), sep="\n")
