import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagtrellis.corpus.tokenizer import characters, split_at_spaces, tokenize


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("I don’t, shouldn't've, cannot.", "I do n’t , should n't 've , can not ."),
        ("Cook 's do n't", "Cook 's do n't"),
        ("the dogs' 'bowl'", "the dogs ' ' bowl '"),
        ("Mr. O'Neil left the U.S. at 10:30, etc.", "Mr. O'Neil left the U.S. at 10:30 , etc ."),
        ("a well-known e-mail", "a well - known e-mail"),
        ("(see https://example.org/a?b=1).", "( see https://example.org/a?b=1 ) ."),
        ("ask a.b@example.org, @ann #owls :)", "ask a.b@example.org , @ann #owls :)"),
        ("Really?! 50% -- no", "Really ?! 50 % -- no"),
        ("नमस्ते दुनिया।", "नमस्ते दुनिया ।"),
        ("مَرْحَبًا، می\u200cخواهم", "مَرْحَبًا ، می\u200cخواهم"),
        ("cafe\u0301, Vie\u0323\u0302t", "cafe\u0301 , Vie\u0323\u0302t"),
        ("สวัสดี 你好。", "สวัสดี 你好 。"),
        ("hi👩🏽\u200d🔬🇳🇴🇸🇪❤\ufe0f", "hi 👩🏽\u200d🔬 🇳🇴 🇸🇪 ❤\ufe0f"),
    ],
)
def test_tokenize_follows_treebank_conventions(text, tokens):
    assert tokenize(text) == tokens.split(" ")


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text() | st.text("an't.s@:/-1\u0301\u200d "))
def test_tokenizers_preserve_every_non_space_character(text):
    for split_text in tokenize, characters:
        assert all(split_text(text))
        assert "".join(split_text(text)) == "".join(text.split())


@pytest.mark.parametrize(
    "substring", ["a.", "a-", "1", "1,", "a'", "'s", "a@", "www.", "\u0301", "é+"]
)
def test_long_repetitions_do_not_cause_catastrophic_backtracking(substring):
    text = substring * 20_000 + "zz"
    assert "".join(tokenize(text)) == text


def test_split_at_spaces_splits_only_at_spaces_and_tabs():
    assert split_at_spaces(" 10\xa0000\tdon't.  x") == ["10\xa0000", "don't.", "x"]


def test_characters_keeps_combining_marks_attached():
    assert characters("e\u0301你 👩\u200d🔬") == ["e\u0301", "你", "👩\u200d🔬"]
