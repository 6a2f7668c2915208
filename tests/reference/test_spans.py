from itertools import product

import pytest

from tagtrellis.errors import InputError
from tagtrellis.spans import are_span_labels, find_spans, infer_scheme

SCHEME_BY_ENCODING = {
    "I-PER I-PER B-PER O I-PER": "iob1",
    "B-PER I-PER B-PER O B-PER": "iob2",
    "B-PER E-PER S-PER O S-PER": "bioes",
    "B-PER L-PER U-PER O U-PER": "bioes",
    "PER-B PER-I PER-B O PER-B": "iob2",
    "I-PER E-PER I-PER O I-PER": "ioe1",
    "I-PER E-PER E-PER O E-PER": "ioe2",
    "B-PER L-PER B-PER O B-PER": "bioe",
}


def iter_label_sequences(prefixes):
    labels = ["O", *(f"{prefix}-{span_type}" for prefix in prefixes for span_type in ("x", "y-z"))]
    return map(list, product(labels, repeat=4))


@pytest.mark.parametrize(("encoding", "scheme"), SCHEME_BY_ENCODING.items())
def test_all_schemes_encode_the_same_spans(encoding, scheme):
    labels = encoding.split()
    assert infer_scheme([labels]) == scheme
    assert find_spans(labels) == [("PER", 0, 2), ("PER", 2, 3), ("PER", 4, 5)]
    assert find_spans(labels, scheme) == find_spans(labels)


def test_lenient_spans_match_seqeval():
    seqeval_module = pytest.importorskip("seqeval.metrics.sequence_labeling")
    for labels in iter_label_sequences("BIES"):
        expected = [
            (span_type, start, last_index + 1)
            for span_type, start, last_index in seqeval_module.get_entities(labels)
        ]
        assert find_spans(labels) == expected


@pytest.mark.parametrize(
    ("name", "scheme", "prefixes"),
    [
        ("IOB2", "iob2", "BI"),
        ("IOE2", "ioe2", "IE"),
        ("IOBES", "bioes", "BIES"),
        ("BILOU", "bioes", "BILU"),
    ],
)
def test_strict_spans_match_seqeval(name, scheme, prefixes):
    seqeval_module = pytest.importorskip("seqeval.scheme")
    for labels in iter_label_sequences(prefixes):
        entities = seqeval_module.Tokens(labels, getattr(seqeval_module, name)).entities
        assert find_spans(labels, scheme) == [(e.tag, e.start, e.end) for e in entities]


def test_type_first_labels_match_seqeval_suffix_mode():
    seqeval_module = pytest.importorskip("seqeval.metrics.sequence_labeling")
    for labels in map(list, product(["O", "PER-B", "PER-I", "PER-E", "LOC-I", "LOC-S"], repeat=4)):
        entities = seqeval_module.get_entities(labels, suffix=True)
        assert find_spans(labels) == [
            (span_type, start, last_index + 1) for span_type, start, last_index in entities
        ]


def test_m_prefix_means_inside():
    assert find_spans(["B-x", "M-x", "E-x", "S-x"], "bioes") == [("x", 0, 3), ("x", 3, 4)]
    assert are_span_labels("BMES") and find_spans("BMESS") == [("", 0, 3), ("", 3, 4), ("", 4, 5)]


def test_strict_iob1_allows_b_only_after_the_same_type():
    assert find_spans(["B-x", "O", "I-y", "B-x", "O", "I-x", "B-x"], "iob1") == [
        ("y", 2, 3),
        ("x", 5, 6),
        ("x", 6, 7),
    ]


def test_span_labels_are_distinguished_from_plain_labels():
    assert are_span_labels(["O", "B-PER"]) and are_span_labels(["B", "I", "O"])
    assert not are_span_labels(["B-PER", "NOUN"]) and not are_span_labels(["S", "E", "L"])


def test_unknown_scheme_is_rejected():
    with pytest.raises(InputError, match="iob2"):
        find_spans(["O"], "bio3")
