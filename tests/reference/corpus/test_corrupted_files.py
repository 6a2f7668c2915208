"""For any input bytes, a reader returns well-formed sentences or raises InputError."""

import random
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from tagtrellis.corpus import reading
from tagtrellis.corpus.detection import FORMATS
from tagtrellis.corpus.options import ReadOptions
from tagtrellis.corpus.reader import open_corpus
from tagtrellis.corpus.sample import is_boundary
from tagtrellis.errors import InputError

SAMPLE_PATHS = sorted((Path(__file__).parent / "samples").iterdir())
REPLACEMENT_BYTES = [
    *(bytes([byte]) for byte in b'\t\n\r ,;"/#_[]{}:1-\0\xff'),
    b"null",
    b"[]",
    b"word\t",
    b"",
]


def corrupt_random_sample(rng):
    data = rng.choice(SAMPLE_PATHS).read_bytes()
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(data) + 1)
        data = (
            data[:start]
            + rng.choice(REPLACEMENT_BYTES)
            + data[start + rng.choice([0, 0, 1, 3, 9]) :]
        )
    return data


def check_reader(path, read_file, **options):
    try:
        sentences = read_file(path, **options)
    except InputError as error:
        assert str(error).startswith(str(path))
    else:
        assert sentences and all(sentences)
        if read_file is reading.read_corpus:
            assert all(word and label for sentence in sentences for word, label in sentence)


def check_relabelling(path, **options):
    """Assert that `path`, if readable with `options`, can be written with new labels.

    For a tabular format and no `column` option, also assert that the input text is preserved.
    """
    try:
        read_options = ReadOptions(writes_labels=True, known_labels=["Z"], **options)
        with open_corpus(path, read_options) as reader:
            results = ((record, {"labels": ["Z"] * len(record.words)}) for record in reader)
            output_text = "".join(reader.format.format_sentence(*pair) for pair in results)
    except InputError:
        return
    if (
        reader.format.display_name in ("columns", "CSV", "CoNLL-U")
        and options.get("column") is None
    ):
        output_characters = iter(output_text)
        assert all(
            character in output_characters
            for character in path.read_bytes().decode()
            if character not in '_" '
        )


def fuzz_readers(path, seeds):
    for seed in seeds:
        rng = random.Random(seed)
        path.write_bytes(corrupt_random_sample(rng))
        options = {"format": rng.choice([*FORMATS, *[None] * 9])}
        options |= {
            rng.choice(["column", "word_column"]): rng.choice([None] * 4 + [1, 2, 3, "tag"])
        }
        for read_file in reading.read_corpus, reading.read_partly_labelled, reading.read_unlabelled:
            check_reader(path, read_file, **options)
        check_reader(path, reading.read_labelled_texts)
        check_relabelling(path, **options)


def test_corrupted_samples_parse_or_raise_input_error(tmp_path):
    fuzz_readers(tmp_path / "corpus", range(1500))


WORD_STRATEGY = st.text(
    st.characters(codec="utf-8", exclude_characters=" \t\r\n\0\ufeff"), min_size=1
)
WORD_STRATEGY = WORD_STRATEGY.filter(
    lambda word: word not in ('","', '""""')
)  # these select the quoted dialect
WORD_STRATEGY = WORD_STRATEGY.filter(
    lambda word: not is_boundary(word)
)  # a word such as -X- ends a sentence
SENTENCE_STRATEGY = st.lists(
    st.tuples(WORD_STRATEGY, st.sampled_from(["N", "B-x-y", "#", "."])), min_size=1
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(SENTENCE_STRATEGY, min_size=1, max_size=4))
def test_arbitrary_words_round_trip(tmp_path_factory, sentences):
    path = tmp_path_factory.getbasetemp() / "written"
    columns = "\n".join(
        "".join(f"{word}\t{label}\n" for word, label in sentence) for sentence in sentences
    )
    path.write_bytes(columns.encode())
    assert reading.read_corpus(path, format="columns", word_column=1) == sentences
    slashes = "\n".join(
        " ".join(f"{word}/{label}" for word, label in sentence) for sentence in sentences
    )
    path.write_bytes(slashes.encode())
    assert reading.read_corpus(path, format="slashes") == sentences
