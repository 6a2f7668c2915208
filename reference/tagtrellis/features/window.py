"""The default features: a window of five words, for any language.

Each template below gives one feature, whose value is 1. A word is described by its spelling and by
its entry in a tag dictionary: its tags in the training corpus, by descending frequency. A feature
of that entry generalizes over all words with the same entry, and is available for tokens that are
not yet labelled. The prefixes "-1:" and "+1:" mark the tokens at offsets -1 and +1.

>>> features = WindowFeatures(tag_dictionary={"hunt": "V|N", "owl": "N"})
>>> for name in features(["Owls", "hunt"], 0):
...     if "tags=V" in name or "stem" in name or name.startswith("word"):
...         print(name)
word=owls
tags of the stem=N -s
+1:tags=V|N
word,+1:word=owls hunt
word,+1:usual tag=owls V
"""

from collections.abc import Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from tagtrellis.features.shapes import compute_shape
from tagtrellis.optimizations.partial_sums import FeatureGroup, join_feature_groups
from tagtrellis.optimizations.word_cache import cache_by_word
from tagtrellis.validation import check_strings

NO_WORD = ""  # the padding beyond the ends of a sentence
UNKNOWN_ENTRY = "?"  # the entry of a word that is not in the tag dictionary
RARE_SUFFIX = " (rare)"  # ends the entry of a word that was seen only a few times


@dataclass(slots=True)
class WordProperties:
    """The properties of one word that the templates use."""

    lowercase_word: str
    shape: str  # "Xx" for "Owls"
    usual_tag: str  # the first tag of its dictionary entry, or its shape if it has no entry
    cluster: str
    center_features: FeatureGroup  # the features that read only this word, at its own position
    left_features: FeatureGroup  # at the position after it
    right_features: FeatureGroup  # at the position before it


@dataclass(frozen=True)
class WindowFeatures:
    """The default feature function. Model files store `version`; any change increments it."""

    tag_dictionary: Mapping[str, str] = field(default_factory=dict, repr=False)
    clusters: Mapping[str, str] = field(default_factory=dict, repr=False)

    name: ClassVar[str] = "window"
    version: ClassVar[int] = 2

    def __call__(self, words: Sequence[str], i: int) -> MutableMapping[str, float]:
        if i == 0:
            check_strings(words)
        far_left, left, word, right, far_right = map(self.describe_word, get_window(words, i))
        names = [
            f"-1:word,word={left.lowercase_word} {word.lowercase_word}",
            f"word,+1:word={word.lowercase_word} {right.lowercase_word}",
            f"word,+1:usual tag={word.lowercase_word} {right.usual_tag}",
            f"-2:usual tag,-1:usual tag={far_left.usual_tag} {left.usual_tag}",
            f"+1:usual tag,+2:usual tag={right.usual_tag} {far_right.usual_tag}",
            f"shapes={left.shape[:2]} {word.shape[:2]} {right.shape[:2]}",
        ]
        if self.clusters:
            names.append(f"cluster={word.cluster}")
            names.append(f"-1:cluster={left.cluster}")
            names.append(f"+1:cluster={right.cluster}")
        return join_feature_groups(
            (word.center_features, left.left_features, right.right_features), names
        )

    @cache_by_word
    def describe_word(self, word: str) -> WordProperties:
        lowercase_word, shape = word.lower(), compute_shape(word)
        tags = self.tag_dictionary.get(word, UNKNOWN_ENTRY)
        basic_names = [
            f"word={lowercase_word}",
            f"shape={shape}",
            f"tags={tags}",
            f"ending={lowercase_word[-3:]}",
        ]
        names = [
            *basic_names,
            *[f"prefix={lowercase_word[:n]}" for n in (1, 2, 3, 4) if n < len(lowercase_word)],
            *[f"suffix={lowercase_word[-n:]}" for n in (1, 2, 4, 5) if n < len(lowercase_word)],
        ]
        if word != lowercase_word:
            names.append(f"spelling={word}")
        if tags == UNKNOWN_ENTRY or tags.endswith(RARE_SUFFIX):
            names += self.list_rare_word_features(word, lowercase_word, shape)
        usual_tag = (
            shape if tags == UNKNOWN_ENTRY else tags.removesuffix(RARE_SUFFIX).partition("|")[0]
        )
        cluster = self.clusters.get(word) or self.clusters.get(lowercase_word, UNKNOWN_ENTRY)
        left_features = FeatureGroup(["-1:" + name for name in basic_names])
        right_features = FeatureGroup(["+1:" + name for name in basic_names])
        return WordProperties(
            lowercase_word,
            shape,
            usual_tag,
            cluster,
            FeatureGroup(names),
            left_features,
            right_features,
        )

    def list_rare_word_features(self, word: str, lowercase_word: str, shape: str) -> list[str]:
        """Return extra feature names for a rare `word`: length, suffix and related words' tags."""
        case_variant = word.capitalize() if word == lowercase_word else lowercase_word
        variant_entry = self.tag_dictionary.get(case_variant, UNKNOWN_ENTRY)
        names = [
            f"tags in another case={variant_entry} {shape[:2]}",
            f"shape,suffix={shape} {lowercase_word[-2:]}",
            f"length={min(len(word), 10)}",
        ]
        for n in 1, 2, 3:
            stem, suffix = lowercase_word[:-n], lowercase_word[-n:]
            if len(stem) > 2 and stem in self.tag_dictionary:
                return [*names, f"tags of the stem={self.tag_dictionary[stem]} -{suffix}"]
        return names

    def __post_init__(self) -> None:
        """Replace `tag_dictionary` and `clusters` with read-only copies."""
        object.__setattr__(self, "tag_dictionary", frozendict(self.tag_dictionary))
        object.__setattr__(self, "clusters", frozendict(self.clusters))

    def __getstate__(self) -> dict[str, Any]:
        """Return `tag_dictionary` and `clusters` for pickling, without the cache."""
        return {"tag_dictionary": self.tag_dictionary, "clusters": self.clusters}


def get_window(words: Sequence[str], i: int) -> Sequence[str]:
    """Return `words` from index `i` - 2 to `i` + 2, padded with NO_WORD."""
    window = words[i - 2 if i > 2 else 0 : i + 3]
    if len(window) < 5:
        return [NO_WORD] * (2 - i) + list(window) + [NO_WORD] * (i + 3 - len(words))
    return window
