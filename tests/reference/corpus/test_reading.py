from pathlib import Path

import pytest

from tagtrellis.corpus.reading import (
    read_corpus,
    read_labelled_texts,
    read_partly_labelled,
    read_unlabelled,
)
from tagtrellis.errors import InputError

SAMPLE_DIRECTORY = Path(__file__).parent / "samples"
EXPECTED_CORPUS = [[("Owls", "N"), ("hunt", "V")], [("Mice", "N"), ("hide", "V")]]
EXPECTED_WORDS = [["Owls", "hunt"], ["Mice", "hide"]]
OTHER_COLUMNS = "\t_" * 5

EXPECTED_BY_SAMPLE = {
    "crlf-bom-no-final-newline.conll": EXPECTED_CORPUS,
    "blank-lines-and-spaces.conll": EXPECTED_CORPUS,
    "docstart.conll": EXPECTED_CORPUS,
    "header.tsv": EXPECTED_CORPUS,
    "parallel-lists.json": EXPECTED_CORPUS,
    "records.jsonl": EXPECTED_CORPUS,
    "spreadsheet.csv": [[("Owls", "N"), (",", "P")], EXPECTED_CORPUS[1]],
    "ranges.conllu": [[("Owls", "NOUN"), ("do", "AUX"), ("n't", "PART")]],
    "slashes.txt": [
        [("Add", "vb"), ("3/4", "cd"), ("cup", "nn"), ("and/or", "cc"), ("/", "sym"), (".", ".")],
        [("Stir", "vb"), (":", ":")],
    ],
    "odd-tokens.conll": [
        [("#", "SYM"), ("#owls", "N"), ('"', "P"), ("_", "SYM"), ("null", "N"), ("New Town", "N"),
         ("10\xa0000", "NUM"), ("a\u2028b", "X"), ("<s>", "X"), ("<UNK>", "X"), ("[/]", "X")]
    ],
}  # fmt: skip


@pytest.fixture
def write_corpus(tmp_path):
    def write_file(text, name="corpus.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write_file


@pytest.mark.parametrize("name", EXPECTED_BY_SAMPLE)
def test_sample_files_parse_in_every_label_mode(name):
    assert read_corpus(SAMPLE_DIRECTORY / name) == EXPECTED_BY_SAMPLE[name]
    assert read_partly_labelled(SAMPLE_DIRECTORY / name) == EXPECTED_BY_SAMPLE[name]
    assert read_unlabelled(SAMPLE_DIRECTORY / name) == [
        [word for word, _ in sentence] for sentence in EXPECTED_BY_SAMPLE[name]
    ]


@pytest.mark.parametrize("name", EXPECTED_BY_SAMPLE)
def test_format_is_detected_without_the_file_extension(name, write_corpus):
    assert (
        read_corpus(write_corpus((SAMPLE_DIRECTORY / name).read_bytes().decode()))
        == EXPECTED_BY_SAMPLE[name]
    )


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ragged.conll", "line 2 has 1 column where 2 are expected"),
        ("missing-tag.txt", "'hide' on line 2 has no label"),
        ("latin-1.conll", "line 1 is not UTF-8.*encoding="),
        ("unlabelled.conllu", "the label column is empty on line 1.*means no label"),
        ("empty.conll", "the file must contain at least 1 sentence"),
        ("numbered.iob2", "more than one column.*column=3 .O, B-LOC. or column=4"),
    ],
)
def test_error_names_the_file_and_the_cause(name, message):
    with pytest.raises(InputError, match=f"{name}: {message}"):
        read_corpus(SAMPLE_DIRECTORY / name)


def test_options_parse_files_that_the_defaults_reject():
    assert read_corpus(SAMPLE_DIRECTORY / "latin-1.conll", encoding="latin-1") == [[("café", "N")]]
    numbered_corpus = read_corpus(SAMPLE_DIRECTORY / "numbered.iob2", word_column=2, column="3")
    assert numbered_corpus == [[("Visit", "O"), ("Oslo", "B-LOC")]]


@pytest.mark.parametrize(
    "text",
    [
        "1 Owls N\n2 hunt V\n\n1 Mice N\n2 hide V\n",
        "Owls\tN\t\nhunt\tV\n\t\nMice \t N\nhide\tV\t\t\n",
        "\tOwls\tN\n\thunt\tV\n\n\tMice\tN\n\thide\tV\n",
        '"Owls"\t"N"\n"hunt"\t"V"\n\n"Mice"\t"N"\n"hide"\t"V"\n',
        "Tag;Word\nN;Owls\nV;hunt\n;\nN;Mice\nV;hide\n",
        "word tag\nOwls N\nhunt V\nword tag\nMice N\nhide V\n",
        "word\ttag\tnote\nOwls\tN\tplural\nhunt\tV\n\nMice\tN\t\nhide\tV\n",
        "Sentence #\tWord\tPOS\tTag\nS1\tOwls\tx\tN\n\thunt\tx\tV\nS2\tMice\tx\tN\n\thide\tx\tV\n",
        '[[["Owls", "N"], ["hunt", "V"]], [["Mice", "N"], ["hide", "V"]]]',
        '[["Owls", "N"], ["hunt", "V"]]\n[["Mice", "N"], ["hide", "V"]]',
        '[\n {\n  "words": ["Owls", "hunt"], "y": ["N", "V"]},\n'
        '{"words": ["Mice", "hide"], "y": ["N", "V"]}]',
        f"1\tOwls\t_\tN\t_{OTHER_COLUMNS}\n2\thunt\t_\tV\t_{OTHER_COLUMNS}\n"
        f"1\tMice\t_\tN\t_{OTHER_COLUMNS}\n2\thide\t_\tV\t_{OTHER_COLUMNS}\n",
    ],
)
def test_equivalent_notations_parse_to_the_same_corpus(text, write_corpus):
    assert read_corpus(write_corpus(text)) == EXPECTED_CORPUS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Owls\tN\rhunt\tV\r", "CR alone"),
        ("Owls\tN\n".encode("utf-16-le").decode(), "UTF-16"),
        ("My corpus\t\nword\ttag\nOwls\tN\n", "above the header"),
        ("1\tOwls\n2\thunt\n", "word_column=1 .* or word_column=2"),
        ("1 Owls N\n1 hunt V\n2 Mice N\n2 hide V\n", "word_column=1 .* or word_column=2"),
        ("Owls\tN\t-\nhunt\tV\t-\n", "every label is '-'"),
        ("Owls N\nNew Town N\nhunt V\n", "line 2 has 3 columns where 2"),
        ("Owls\tN\n\tV\n", "line 2 has no word"),
        ("Owls\nhunt\n", "'Owls' on line 1 has no label"),
        ('a,N\nb,N\n",P\n', "line 3 is not valid CSV"),
        ('{"tokens": ["a"], "tags": ["N"]}\n{"tokens": ["a"], "tags": []}', "line 2.*0 labels"),
        (
            '{"tokens": ["a"], "pos_tags": [1], "ner_tags": [2]}',
            "column='pos_tags'.*column='ner_tags'",
        ),
        ('{"tokens": ["a"], "tags": [true]}', "a word or label must be .* got true"),
        ('{"tokens": ["a"],\n "tags": ["N"', "line 2 is not valid JSON"),
        pytest.param("[" * 100_000, "limit on nesting depth", id="deep"),
        pytest.param(
            '{"tokens": ["a"], "tags": ["N"]}\n{"tokens": '
            + '{"a": ' * 30_000
            + "1"
            + "}" * 30_001,
            "line 2",
            id="deep-value-in-message",
        ),
        (f"1\ta\t_\tN\t_{OTHER_COLUMNS}\nx\tb\t_\tN\t_{OTHER_COLUMNS}\n", "line 2 starts with 'x'"),
    ],
)
def test_malformed_or_ambiguous_file_is_rejected(text, message, write_corpus):
    with pytest.raises(InputError, match=message):
        read_corpus(write_corpus(text))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"column": 9}, "a column must be one of .* got 9"),
        ({"column": "xpos"}, "must be one of word, tag, 1 to .* got 'xpos'"),
        ({"column": 1}, "both the words and the labels"),
        ({"format": "xml"}, "format must be one of .* got 'xml'"),
        ({"encoding": "base64"}, "must be a text encoding.* got 'base64'"),
    ],
)
def test_invalid_option_is_rejected(options, message):
    with pytest.raises(InputError, match=message):
        read_corpus(SAMPLE_DIRECTORY / "header.tsv", **options)


def test_unknown_option_raises_type_error():
    with pytest.raises(TypeError, match="colum"):
        read_corpus(SAMPLE_DIRECTORY / "header.tsv", colum=2)


def test_column_is_selected_by_name(write_corpus):
    assert read_corpus(write_corpus(f"1\ta\t_\tDET\tDT{OTHER_COLUMNS}\n"), column="xpos") == [
        [("a", "DT")]
    ]
    assert read_corpus(write_corpus("Wort Art Fall\nEule N 1\n"), column="art") == [[("Eule", "N")]]
    records_path = write_corpus('{"tokens": ["a"], "pos_tags": [1], "ner_tags": [0]}')
    assert read_corpus(records_path, column="ner_tags") == [[("a", "0")]]


def test_numbers_may_be_the_words(write_corpus):
    assert read_corpus(write_corpus("3 H\n1 C\n3 H\n")) == [[("3", "H"), ("1", "C"), ("3", "H")]]


def test_error_after_the_sample_reports_its_line(write_corpus):
    with pytest.raises(InputError, match="line 9001 is not UTF-8"):
        read_corpus(write_corpus("Owls\tN\n" * 9000 + "café\tN\n", encoding="latin-1"))
    with pytest.raises(InputError, match="line 9001 has 1 column"):
        read_corpus(write_corpus("Owls\tN\n" * 9000 + "hunt V\n"))


@pytest.mark.parametrize(
    "text",
    [
        "Owls hunt\nMice hide\n",
        "\tOwls hunt\r\n\r\nMice  hide",
        "Owls\nhunt\n\nMice\nhide\n",
        "Owls N\nhunt V\n\nMice N\nhide V\n",
        '{"text": [["Owls", "hunt"], ["Mice", "hide"]]}',
    ],
)
def test_read_unlabelled_returns_the_words_of_any_format(text, write_corpus):
    assert read_unlabelled(write_corpus(text)) == EXPECTED_WORDS


def test_equal_length_sentences_are_not_detected_as_columns(write_corpus):
    text = "We ran .\nI ran .\n\nWe sat .\nI sat .\n"
    assert read_unlabelled(write_corpus(text))[0] == ["We", "ran", "."]


def test_word_in_a_single_column_file_may_contain_a_space(write_corpus):
    assert read_unlabelled(write_corpus("to\nNew Town\nnow\n", "a.conll")) == [
        ["to", "New Town", "now"]
    ]


@pytest.mark.parametrize("text", ["Owls/N hunt mice/_\n", "Owls\tN\nhunt\nmice\t_\n"])
def test_missing_labels_are_read_as_none(text, write_corpus):
    assert read_partly_labelled(write_corpus(text, "a.conll" if "\t" in text else "a.txt")) == [
        [("Owls", "N"), ("hunt", None), ("mice", None)]
    ]


@pytest.mark.parametrize(
    "text",
    [
        "good\tA fine film.\n\nbad\tDull\n",
        "id\tsentence\tlabel\r\n1\tA fine film.\tgood\r\n2\tDull\tbad",
        '"good"\t"A fine film."\n"bad"\t"Dull"\n',
    ],
)
def test_labelled_texts_parse_with_headers_or_quotes(text, write_corpus):
    expected = [(["A", "fine", "film", "."], "good"), (["Dull"], "bad")]
    assert read_labelled_texts(write_corpus(text)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("good\tFine\nbad Dull\n", "line 2: expected a label"),
        ("1\tgood\tFine\n", "line 1: expected a label"),
        ("good\tFine\rbad\tDull\r", "CR alone"),
    ],
)
def test_malformed_labelled_texts_are_rejected(text, message, write_corpus):
    with pytest.raises(InputError, match=message):
        read_labelled_texts(write_corpus(text))


def test_text_column_is_detected_by_its_spaces(write_corpus):
    assert read_labelled_texts(write_corpus("A fine film\tgood\n")) == [
        (["A", "fine", "film"], "good")
    ]
