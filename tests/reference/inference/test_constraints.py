import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tagtrellis as tt
from tagtrellis.inference.brute_force import enumerate_paths
from tagtrellis.inference.constraints import infer_scheme, iter_label_pairs
from tests.reference.random_inputs import build_random_trellis, seeds

LABELS_AND_PATTERN_BY_SCHEME = {
    "iob2": (["O", "B-a", "I-a", "B-b", "I-b"], r"(O|B-(.)(I-\2)*)*"),
    "bioes": (["O", "B-a", "I-a", "E-a", "S-a", "E-b"], r"(O|S-.|B-(.)(I-\2)*E-\2)*"),
}


@given(seeds, st.sampled_from(list(LABELS_AND_PATTERN_BY_SCHEME)))
def test_scheme_constraint_keeps_exactly_the_paths_that_match_its_grammar(seed, scheme):
    labels, grammar_pattern = LABELS_AND_PATTERN_BY_SCHEME[scheme]
    trellis = build_random_trellis(seed, labels=labels)
    valid_paths = {
        y: s
        for y, s in enumerate_paths(trellis).items()
        if re.fullmatch(grammar_pattern, "".join(y))
    }
    constrained_trellis = tt.valid_spans(trellis, scheme)
    assert enumerate_paths(constrained_trellis) == valid_paths
    if valid_paths:
        assert tuple(tt.viterbi(constrained_trellis).path) in valid_paths
        assert re.fullmatch(
            grammar_pattern, "".join(tt.decode(constrained_trellis, "posterior").labels)
        )


@given(seeds)
def test_pinned_and_only_labels_keep_exactly_the_matching_paths(seed):
    trellis = build_random_trellis(seed, labels="ABC", length=4)
    paths = enumerate_paths(trellis).items()
    assert enumerate_paths(tt.pinned(trellis, {2: "B"})) == {y: s for y, s in paths if y[2] == "B"}
    assert enumerate_paths(tt.only_labels(trellis, ["C", "A"])) == {
        y: s for y, s in paths if "B" not in y
    }


@pytest.mark.parametrize(
    ("labels", "scheme"),
    [
        ("B-a I-a O", "iob2"),
        ("B-a E-a S-b", "bioes"),
        ("B-a L-a U-b", "bioes"),
        ("O I-a B-a", None),
        ("NOUN VERB", None),
        ("B E S", "bioes"),
        ("S E L", None),
    ],
)
def test_scheme_is_inferred_from_label_pairs(labels, scheme):
    assert infer_scheme(set(iter_label_pairs([labels.split()]))) == scheme


def test_invalid_constraints_are_rejected():
    trellis = build_random_trellis(0, labels="AB", length=2)
    for apply_constraint in (
        lambda: tt.pinned(trellis, {0: "Z"}),
        lambda: tt.pinned(trellis, {2: "A"}),
        lambda: tt.only_labels(trellis, ["Z"]),
        lambda: tt.valid_spans(trellis, "iob1"),
    ):
        with pytest.raises(tt.InputError):
            apply_constraint()
