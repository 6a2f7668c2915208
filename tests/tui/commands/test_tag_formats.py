"""The input formats of `tag` and `classify`, each as a sample file and as inline variants."""

import gzip
import json
from pathlib import Path

import pytest

from tagtrellis import HMM, UNK, save
from tests.tui.commands.cli_runner import SAMPLE_DIRECTORY, resolve_sample, write_file


@pytest.fixture
def tag(run):
    """Return a function that tags a file with `labels[0]`, and compares it with piped input."""

    def tag_file(name, text, options="", labels=("X", "Y")):
        transition = {
            (previous, label): -1.0 - i for previous in labels for i, label in enumerate(labels)
        }
        start = {label: -1.0 - i for i, label in enumerate(labels)}
        save(HMM(list(labels), {(y, UNK): 0.0 for y in labels}, start, transition), "m.json")
        write_file(name, text := resolve_sample(name, text))
        result = run(f"tag {name} -m m.json {options}")
        assert run(f"tag -m m.json {options}", stdin=text)[:2] == result[:2]
        return result

    return tag_file


OTHER_COLUMNS = "\t_\t_\t0\tdep\t_\t"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("offsets.csv", None, "sentence_id,word,start,end,label\n1,Owls,0,4,X\n1,hunt,5,9,X\n"
         "2,Mice,0,4,X\n2,hide,5,9,X\n"),
        ("a.csv", "Token;Begin;Stop\r\nOwls;0;4\r\nfly;5;8", "Token;Begin;Stop;label\r\n"
         "Owls;0;4;X\r\nfly;5;8;X"),
        ("a.csv", "wort,von,bis\nEule,0,4\njagt,5,9\n",
         "wort,von,bis,label\nEule,0,4,X\njagt,5,9,X\n"),
        ("a.csv", "word,label\nOwls,N\n", "word,label,predicted_label\nOwls,N,X\n"),
        ("a.csv", "word,note\nOwls,\nfly,\n", "word,note,label\nOwls,,X\nfly,,X\n"),
        ("glosses.tsv", None,
         "Eulen\towls\tX\njagen\thunt\tX\n\nMäuse\tmice\tX\nfliehen\tflee\tX\n"),
        ("a.txt", "geese\tgoose\r\nflew\tfly", "geese\tgoose\tX\r\nflew\tfly\tX"),
        ("a.tsv", "form\tlemma\ngeese\tgoose\n", "form\tlemma\tlabel\ngeese\tgoose\tX\n"),
        ("a.tsv", "geese\tY\tgoose\nflew\tY\tfly\n", "geese\tX\tgoose\nflew\tX\tfly\n"),
        ("prose-with-slashes.txt", None, "and/X //X or/X he/X //X she/X\n12/05/2020/X\n"),
        ("a.txt", "TCP/IP I/O\r\nkm/h", "TCP/X //X IP/X I/X //X O/X\nkm/X //X h/X\n"),
        ("a.txt", "my_file your_dir\n", "my_file/X your_dir/X\n"),
        ("a.txt", "Owls/Y hunt/Y\n", "Owls/X hunt/X\n"),
        ("a.txt", "Owls/N hunt/V\n", "Owls/N/X hunt/V/X\n"),
        ("a.txt", "###/###\r\nOwls/Y\r\nhunt/Y", "###/###\r\nOwls/X\r\nhunt/X"),
        ("padded-cells.csv", None, '\ufeffword,tag,note\nOwls,X,"  two  spaces "\nhunt,X,x\n'),
        ("a.csv", '"Token";"NER";"n"\r\n "a";"";"007"\r\n',
         '"Token";"NER";"n"\r\n "a";X;"007"\r\n'),
        ("a.csv", 'note,word,tag\n"a\r\n""b""", fly ,Y', 'note,word,tag\n"a\r\n""b""", fly ,X'),
        ("lower-case-labels.txt", None, "great B-positive X\nsoup I-positive X\nhere O X\n\n"
         "slow B-negative X\nwaiter I-negative X\n\n"),
        ("a.txt", "the det\r\nowl noun\r\n\r\na det\r\nbat noun",
         "the det X\r\nowl noun X\r\n\r\na det X\r\nbat noun X"),
        ("a.txt", "jazz B-genre\nnow O\n", "jazz B-genre X\nnow O X\n"),
        ("word-per-line.txt", None, "Time\tX\nflies\tX\n\nOwls\tX\nhunt\tX\nmice\tX\n\n"),
        ("a.txt", "It\r\nran\r\n.\r\n\r\nGo", "It\tX\r\nran\tX\r\n.\tX\r\n\r\nGo\tX"),
        ("a.txt", "\nto\nNew Town\nnow\n\n", "\nto\tX\nNew Town\tX\nnow\tX\n\n"),
        ("dna.fasta", None, ">first sample\nA/X C/X G/X T/X A/X C/X G/X G/X T/X A/X\n>second\n"
         "T/X T/X G/X A/X C/X A/X\n"),
        ("a.fa", ">chr1|x y\r\nac\r\ng\r\n\r\n>2\r\nN", ">chr1|x y\na/X c/X g/X\n>2\nN/X\n"),
        ("a.txt", ";old\n>p\nMK\nV*\n", ";old\n>p\nM/X K/X V/X */X\n"),
        ("a.txt", "> quoted text\nThanks\n", ">/X quoted/X text/X\nThanks/X\n"),
        ("a.txt", "Yes.\nNo.\nMaybe!\n", "Yes/X ./X\nNo/X ./X\nMaybe/X !/X\n"),
        ("a.txt", "3 1 3\n2 1 3\n\n1 1 3\n2 2 1\n", "3/X 1/X 3/X\n2/X 1/X 3/X\n\n1/X 1/X 3/X\n"
         "2/X 2/X 1/X\n"),
        ("a.txt", "I love NLP\nwe use BERT\n", "I/X love/X NLP/X\nwe/X use/X BERT/X\n"),
        ("a.txt", "ANN:\tHello there.\nBOB:\tHi.\n", "ANN/X :/X Hello/X there/X ./X\n"
         "BOB/X :/X Hi/X ./X\n"),
        ("a.txt", "So do I\n", "So/X do/X I/X\n"),
        ("a.conllu", f"1\tGo\tgo\tVERB\tVB{OTHER_COLUMNS[2:]}_\n",
         f"1\tGo\tgo\tVERB\tVB{OTHER_COLUMNS[2:]}Label=X\n"),
        ("a.conllu", f"1\tGo\tgo\tVERB{OTHER_COLUMNS}_\n",
         f"1\tGo\tgo\tVERB\tX{OTHER_COLUMNS[2:]}_\n"),
        ("a.conllup", "# global.columns = ID FORM UPOS\n1-2\tim\t_\n1\tin\tADP\n",
         "# global.columns = ID FORM UPOS TAGTRELLIS:LABEL\n1-2\tim\t_\t_\n1\tin\tADP\tX\n"),
    ],
)  # fmt: skip
def test_tag_writes_labels_in_the_input_format(tag, name, text, expected):
    result = tag(name, text)
    assert result.out == expected
    assert result.err.startswith(f"read {name} as ") and result.err.count("\n") == 1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("transcript.txt", None),
        ("a.tsv", "shall we begin now\tChair\r\nyes I think so\tGuest"),
        ("a.csv", "text,speaker\nshall we begin,A\n"),
        ("observation-per-line.txt", None),
        ("a.txt", "H\r\nT\r\nT\r\nH"),
        ("a.txt", "walk\nshop\nclean\n"),
        ("a.txt", "".join(f"{roll} {'fair' if roll % 2 else 'loaded'}\n" for roll in range(12))),
    ],
)
def test_ambiguous_format_is_rejected_with_both_options(tag, name, text):
    result = tag(name, text)
    assert result.has_error("--format text") and "--format columns" in result.err
    assert tag(name, text, "--format text").status == 0


def test_format_columns_reads_observations_as_one_sequence(run):
    line = "tag -m ice-cream --json --format columns"
    [record] = run(line, SAMPLE_DIRECTORY / "observation-per-line.txt").records
    assert record["labels"] == [*"HHHCCC"]


@pytest.mark.parametrize("option", ["", "--column misc"])
@pytest.mark.parametrize(
    ("name", "text", "expected_misc"),
    [
        ("names.conllu", None, ["name=O|NER=O", "SpaceAfter=No|name=B-LOC|NER=O", "name=O|NER=O"]),
        ("a.conllu", f"# text = Go\r\n1\tGo\t_\t_{OTHER_COLUMNS}_", ["NER=O"]),
        ("a.conllu", f"1\tGo\t_\tV{OTHER_COLUMNS}NER=B-x|a=b\n", ["NER=O|a=b"]),
        ("a.conllu", f"1\tGo\t_\tV{OTHER_COLUMNS}NER=U-y\n", ["NER=U-y|predicted_NER=O"]),
    ],
)
def test_span_labels_are_written_to_a_misc_key(tag, name, text, expected_misc, option):
    output_text = tag(name, text, option, ["O", "B-x"]).out
    input_rows = [line.split("\t") for line in resolve_sample(name, text).splitlines()]
    output_rows = [line.split("\t") for line in output_text.splitlines()]
    assert [row[:9] for row in output_rows] == [row[:9] for row in input_rows]
    assert [row[9] for row in output_rows if len(row) > 1] == expected_misc


def test_a_column_that_was_empty_at_first_is_not_overwritten_later(tag):
    text = "word,tag\n" + "a,\n\n" * 600 + "b,mine\n"
    assert tag("a.csv", text, "-o out").has_error("line 1202 has 'mine' in column tag")
    assert tag("a.csv", text, "--column tag").out.endswith("b,X\n")


@pytest.mark.parametrize(
    ("name", "text", "key"),
    [
        ("extra-keys.jsonl", None, "labels"),
        ("a.json", '\ufeff[{"words": ["a", "b"], "score": 5, "meta": {"x": [null]}}]', "labels"),
        (
            "a.jsonl",
            '{"tokens": ["a", "b"], "labels": ["N", "V"], "é": 1.5}\r\n',
            "predicted_labels",
        ),
        ("a.jsonl", '{"text": "a b", "labels": [[0, 1, "P"]], "id": 2}', "predicted_labels"),
    ],
)
def test_json_keeps_every_key_and_value(tag, name, text, key):
    input_record = json.loads(resolve_sample(name, text).lstrip("\ufeff"))
    input_record = input_record[0] if isinstance(input_record, list) else input_record
    [record] = tag(name, text, "--json").records
    assert record.items() >= input_record.items() and record[key] == ["X", "X"]


def test_multi_sentence_record_is_written_as_one_record(tag):
    [record] = tag("parallel-lists.json", None).records
    assert (record["NER"], record["labels"]) == ([["N", "V"]] * 2, [["X", "X"]] * 2)


def test_fasta_titles_appear_in_json_and_tagged_fasta_is_readable(tag, run):
    records = tag("dna.fasta", None, "--json").records
    assert [(record["title"], len(record["tokens"])) for record in records] == [
        ("first sample", 10),
        ("second", 6),
    ]
    run("tag dna.fasta -m m.json -o out.fasta")
    assert "FASTA: 2 sentences, 16 tokens, 1 label" in run("train hmm out.fasta -o n.json").err


def test_tag_reads_and_writes_gzip(run):
    Path("a.csv.gz").write_bytes(gzip.compress(b"word,tag\r\nthe,\r\n"))
    assert run("tag a.csv.gz -m janet -o b.csv.gz").status == 0
    assert gzip.decompress(Path("b.csv.gz").read_bytes()) == b"word,tag\r\nthe,DT\r\n"
    Path("cut.gz").write_bytes(Path("a.csv.gz").read_bytes()[:-9])
    write_file("plain.gz", "the bill\n")
    assert all(
        run(f"tag {name} -m janet").has_error("not gzipped") for name in ("cut.gz", "plain.gz")
    )


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_table_is_written_in_the_input_encoding(run, encoding):
    Path("a.csv").write_bytes("word,tag,note\r\nthe,,café\r\n".encode(encoding))
    assert run(f"tag a.csv -m janet -o b.csv --encoding {encoding}").status == 0
    assert Path("b.csv").read_bytes() == "word,tag,note\r\nthe,DT,café\r\n".encode(encoding)


@pytest.mark.parametrize(
    ("name", "text", "labels"),
    [
        ("text-with-tab.txt", None, "bad\n"),
        ("a.txt", "a dull film\tfine\r\nbad\tfine", "bad\ngood\n"),
        ("a.txt", "dull\tseats\n", "bad\n"),
        ("a.tsv", "id\ttext\tlabel\n1\tdull\tgood\n", "bad\n"),
        ("a.csv", 'review,sentiment\r\n"dull, dull",good\r\n', "bad\n"),
        ("a.jsonl", '{"text": "dull"}\n{"text": "fine"}\n', "bad\ngood\n"),
    ],
)
def test_classify_skips_a_first_cell_only_if_it_is_a_model_label(run, name, text, labels):
    write_file("films.csv", "label,text\ngood,fine\nbad,a dull film\nbad,dull\ngood,fine acting\n")
    run("train classifier films.csv -o m.json")
    write_file(name, resolve_sample(name, text))
    assert run(f"classify {name} -m m.json").out == labels
    assert run("classify -m m.json", stdin=resolve_sample(name, text)).out == labels


@pytest.mark.parametrize("text", [None, "start: {N: 1}\r\n", "\tN\tV\nN\t0.4\t0.6"])
def test_error_for_a_non_json_model_includes_a_valid_example(run, text):
    write_file("tables.txt", resolve_sample("course-tables.txt", text))
    result = run("tag -m tables.txt")
    assert result.has_error("an HMM is written")
    write_file("typed.json", result.err[result.err.index("{") :])
    assert run("tag -m typed.json", stdin="owls hunt").out == "owls/N hunt/V\n"
