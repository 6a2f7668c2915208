"""Tokens that are not strings work with custom feature functions, and are otherwise rejected."""

import pytest

import tagtrellis as tt
from tests.reference.models.test_all_taggers import parametrize_trainers
from tests.reference.random_inputs import NER_SENTENCES

parametrize_non_string_tokens = pytest.mark.parametrize(
    "token", [{"text": "a"}, 3, 2.5, None, ("a", "DT", "x"), b"a"]
)
TOKEN_TYPE_ERROR_PATTERN = (
    r"is of type \w+, and this model reads strings: pass its text or str\(token\)"
)


@parametrize_trainers
@parametrize_non_string_tokens
def test_taggers_reject_non_string_tokens_and_suggest_the_fix(train_model, token):
    with pytest.raises(tt.InputError, match=TOKEN_TYPE_ERROR_PATTERN):
        train_model([[("a", "X"), (token, "Y")]])
    with pytest.raises(tt.InputError, match=TOKEN_TYPE_ERROR_PATTERN):
        train_model(NER_SENTENCES).tag(["Ann", token])


@parametrize_non_string_tokens
def test_unsupervised_trainers_and_classifier_reject_non_string_tokens(token):
    for train_model in tt.train_baum_welch, tt.train_gibbs, tt.train_clusters:
        with pytest.raises(tt.InputError, match=TOKEN_TYPE_ERROR_PATTERN):
            train_model([["a", token]], 2)
    with pytest.raises(tt.InputError, match=TOKEN_TYPE_ERROR_PATTERN):
        tt.train_classifier([(["a", token], "X")])


@parametrize_non_string_tokens
def test_custom_features_accept_any_token_type_and_the_model_can_be_saved(token, tmp_path):
    def extract_features(tokens, i):
        return {repr(tokens[i]): 1.0}

    tt.save(
        tt.train_linear([[("a", "X"), (token, "Y")]], features=extract_features),
        tmp_path / "m.json",
    )
    assert (
        tt.load(tmp_path / "m.json", features=extract_features).tag([token, "a", token])[2] == "Y"
    )


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        ([[("a", 1)]], r"str\(label\)"),
        ([[("a", ["X"])]], r"str\(label\)"),
        ([[("a", "X"), "b"]], "list of sentences"),
        ([[("a", "X"), None]], "list of sentences"),
        ([[{"word": "a", "label": "X"}]], "list of sentences"),
        ([(["fish", "swim"], ["N", "V"])], r"zip\(words, labels\)"),
        ([[1, 2]], "list of sentences"),
    ],
)
@parametrize_trainers
def test_malformed_corpus_is_rejected(train_model, corpus, message):
    with pytest.raises(tt.InputError, match=message):
        train_model(corpus)
