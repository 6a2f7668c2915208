import gzip
import json
import re

import pytest

import tagtrellis as tt
from tagtrellis.bundled import BUNDLED_DIRECTORY, get_bundled_path, read_catalogue, read_tag_set
from tagtrellis.bundled.build import is_private
from tagtrellis.storage.model_file import read_json

ENGLISH_MODEL_NAMES = [
    model_name for model_name in read_catalogue() if model_name.startswith("en-")
]


@pytest.mark.parametrize("model_name", ENGLISH_MODEL_NAMES)
def test_english_model_tags_its_example_and_contains_no_private_words(model_name):
    model, words = tt.load(model_name), tt.tokenize(read_catalogue()[model_name].example)
    labels = dict(zip(words, model.tag(words), strict=True))
    expected = ("B-PER", "O") if "ner" in model_name else ("PROPN", "NOUN")
    assert (labels["Tim"], labels["product"]) == expected
    assert model.kind == read_catalogue()[model_name].kind
    vocabulary = (
        model.vocabulary if isinstance(model, tt.LinearModel) else model.emissions_by_symbol
    )
    assert not [word for word in vocabulary if isinstance(word, str) and is_private(word)]


@pytest.mark.parametrize("model_name", ENGLISH_MODEL_NAMES)
def test_english_model_file_contains_no_telephone_number_or_address(model_name):
    keys = []
    model_bytes = gzip.decompress(
        (BUNDLED_DIRECTORY / read_catalogue()[model_name].file).read_bytes()
    )
    json.loads(model_bytes, object_pairs_hook=lambda pairs: keys.extend(key for key, _ in pairs))
    joined_keys = "\n".join({key for key in keys if "shape" not in key and "usual tag" not in key})
    assert not re.findall(r"\d-\d{4}|\d{3}[-. ]\d{3}|\d{5}|[xX]\d{3}|\w@\w+\.\w|://", joined_keys)


def test_is_private_matches_addresses_and_long_numbers_but_not_years():
    assert all(map(is_private, ["x3-9890", "3-5297", "x365", "7484", "a@b.org", "555 0100"]))
    assert not any(map(is_private, ["2001", "in 1999", "100", "3.5", "@", "e-mail"]))


def test_bundled_files_keep_the_wheel_under_10_mb():
    assert sum(path.stat().st_size for path in BUNDLED_DIRECTORY.glob("*.*")) < 9_000_000


@pytest.mark.parametrize("name", read_catalogue())
def test_the_tag_set_has_the_labels_of_the_model(name):
    labels = read_json(get_bundled_path(name)).get("labels") or tt.load(name).labels
    assert read_tag_set(name).keys() == set(labels)
