"""Files with several plausible interpretations, each as a sample file and as inline variants."""

import gzip
import io
import json
from pathlib import Path

import pytest

from tagtrellis import InputError, read_corpus
from tagtrellis.corpus.metrics import score_spans
from tagtrellis.corpus.reading import read_labelled_texts, read_partly_labelled
from tagtrellis.corpus.tokenizer import characters
from tests.tui.commands.cli_runner import SAMPLE_DIRECTORY, resolve_sample, write_file

EXPECTED_SPANS = "Mara/B-PER Quist/I-PER left/O Oslo/B-LOC"
EXPECTED_SENTENCES = "The/DET dog/NOUN | Cats/NOUN sleep/VERB"


def format_corpus(corpus):
    return " | ".join(
        " ".join(f"{word}/{label}" for word, label in sentence) for sentence in corpus
    )


def build_task(*annotations, data=None):
    """Return a Label Studio task for `data`; each of `annotations` lists (start, end, label)."""
    results = [
        {
            "result": [
                {"value": {"start": start, "end": end, "labels": [label]}}
                for start, end, label in spans
            ]
        }
        for spans in annotations
    ]
    return {"data": data or {"text": "Mara left"}, "annotations": results, "predictions": []}


def build_span_record(text, *spans, **extra_fields):
    return json.dumps({"text": text, "spans": spans, **extra_fields}, ensure_ascii=False)


@pytest.mark.parametrize(
    ("name", "text", "options", "expected"),
    [
        ("gold-and-predicted.csv", None, {}, "The/DET dog/NOUN"),
        ("a.tsv", "Token\tPrediction\tTrue label\r\ndog\tVERB\tNOUN", {}, "dog/NOUN"),
        ("a.jsonl", '{"words": ["dog"], "tags": ["N"], "pred_tags": ["V"]}', {}, "dog/N"),
        ("task-header.tsv", None, {"column": 2},
         "Mara/B-PER sailed/O to/O Oslo/B-LOC | Ivo/B-PER stayed/O"),
        ("a.txt", "FORM NE_1 NE_2\r\nMara B-PER O\r\nran O O", {"column": 2}, "Mara/B-PER ran/O"),
        ("tweet-id.csv", None, {}, EXPECTED_SENTENCES),
        ("a.tsv", "word\ttag\tpost id\nThe\tDET\tx\ndog\tNOUN\t\nCats\tNOUN\ty\nsleep\tVERB\t", {},
         EXPECTED_SENTENCES),
        ("a.csv", "n,word,tag\n0,a,D\n1,b,N\n2,c,V\n0,d,N\n", {}, "a/D b/N c/V | d/N"),
        ("a.csv", "msg_id,word,tag\n1,a,D\n\n1,b,N\n2,c,N\n3,d,V\n", {}, "a/D b/N | c/N | d/V"),
        ("a.csv", "doc_id,word,tag\n1,a,D\n\n1,b,N\n\n2,c,N\n", {}, "a/D | b/N | c/N"),
        ("a.csv", ",0,1\n0,Ann,N\n1,left,V\n2,Bob,N\n", {}, "Ann/N left/V Bob/N"),
        ("a.csv", "0,1\nAnn,N\nleft,V\n", {}, "Ann/N left/V"),
        ("a.csv", "doc,s,word,tag\n1,1,a,N\n1,1,b,V\n1,2,c,N\n2,1,d,N\n", {},
         "a/N b/V | c/N | d/N"),
        ("a.csv", "sentence_id,token,word,tag\n1,1,a,N\n1,2,b,V\n", {}, "a/N b/V"),
        ("a.csv", "text,word,tag\na b,a,N\na b,b,V\nc d,c,N\n", {}, "a/N b/V | c/N"),
        ("a.csv", "word,tag\na,1.0\nb,0.0\n", {"label_names": ["O", "B-x"]}, "a/B-x b/O"),
        ("a.txt", "|word|tag|\n|---|---|\n|a|N|\n", {}, "a/N"),
        ("a.csv", "Art,Wort\nDET,The\n", {"column": "art"}, "The/DET"),
        ("utf16-offsets.jsonl", None, {}, f"🎉/O 🎉/O {EXPECTED_SPANS} today/O"),
        ("a.jsonl", build_span_record("𝔸 b Mara", [5, 9, "PER"]), {}, "𝔸/O b/O Mara/B-PER"),
        ("a.jsonl", build_span_record("𝔸 b Mara", [4, 8, "PER"]), {}, "𝔸/O b/O Mara/B-PER"),
        ("a.jsonl", build_span_record("🎉ab c", [2, 3, "X"]),
         {"split": characters, "offsets": "utf-16"}, "🎉/O a/B-X b/O c/O"),
        ("token-index-spans.jsonl", None, {}, EXPECTED_SPANS),
        ("a.json", '[{"tokens": ["Mara", "Quist", "left", "Oslo"], "ner": [[0, 1, "PER"], '
         '[3, 3, "LOC"]]}]', {}, EXPECTED_SPANS),
        ("a.jsonl", build_span_record("Mara Quist left Oslo", [0, 2, "PER"], [3, 4, "LOC"]),
         {"offsets": "tokens"}, EXPECTED_SPANS),
        ("a.jsonl", build_span_record("( Mara )", [1, 2, "PER"], tokens=["-LRB-", "Mara", "-RRB-"]),
         {"offsets": "tokens"},
         "-LRB-/O Mara/B-PER -RRB-/O"),
        ("a.json", '{"sentence": ["a"], "ner": [[0, 0, "X"]], "links": [[0, 0]]}', {}, "a/B-X"),
        ("rejected-span.jsonl", None, {}, "Mara/B-PER left/O Oslo/O"),
        ("a.jsonl", '{"tokens": ["a"], "tags": ["X"], "answer": "reject"}\n'
         '{"tokens": ["b"], "tags": ["Y"]}', {}, "b/Y"),
        ("sentence-per-line.iob", None, {},
         "Mara/B-PER left/O Oslo/B-LOC | Ivo/B-PER ran/O home/O"),
        ("a.txt", "a|b|dt|O ||sym|O\r\nc|nn|B-x", {"column": 2}, "a|b/dt |/sym | c/nn"),
        ("a.txt", "Mara|NNP|B-PER\nran|VBD|O\n\nGo|VB|O\n", {}, "Mara/B-PER ran/O | Go/O"),
        ("a.txt", "Mara/NNP/B-PER 3/4/CD/O\n", {}, "Mara/B-PER 3/4/O"),
        ("label-studio.json", None, {}, "Mara/B-PER Quist/I-PER left/O ./O"),
        ("a.json", json.dumps([build_task([(0, 4, "P")], [(0, 4, "P")]), build_task(),
                               build_task([], data={"post": "Hi"})], indent=2), {},
         "Mara/B-P left/O | Hi/O"),
        ("span-pair.json", None, {"split": characters},
         "マ/B-人名 ラ/I-人名 は/O 札/B-地名 幌/I-地名 に/O 住/O む/O 。/O"),
        ("a.jsonl", '{"text": "a b", "entities": [{"offsets": [2, 3], "type": "X"}]}', {},
         "a/O b/B-X"),
        ("tabs-with-quotes.csv", None, {}, 'Hän/O sanoi/O "/O Oslo/B-LOC "/O'),
        ("a.csv", 'word\ttag\r\n"a\tN\r\n,\tP', {}, '"a/N ,/P'),
        ("source-notes.bio", None, {}, "Mara/B-PER reist/O nach/O Oslo/B-LOC"),
        ("a.txt", "Mara B-PER\r\nran\tO\r\nhome O", {}, "Mara/B-PER ran/O home/O"),
        ("indented-rows.txt", None, {}, "दो/B-COUNT घर/O हैं/O | तीन/B-COUNT पेड़/O"),
        ("a.conll", "Mara B-PER\t\nran O\t\n", {}, "Mara/B-PER ran/O"),
        ("section-markers.tsv", None, {"column": 2, "comment": "<"},
         "Mara/B-PER saapui/O | Oslo/B-LOC nukkui/O"),
        ("a.txt", "REM one two\nOwls N\nREM X\nhunt V\n", {"comment": "REM"}, "Owls/N hunt/V"),
        ("a.txt", "% file 1\nOwls/N hunt/V\n", {"comment": "%"}, "Owls/N hunt/V"),
    ],
)  # fmt: skip
def test_ambiguous_file_is_parsed_by_its_content(run, name, text, options, expected):
    write_file(name, text := resolve_sample(name, text))
    assert format_corpus(read_corpus(name, **options)) == expected
    assert format_corpus(read_corpus(io.StringIO(text, newline=""), **options)) == expected


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("no-span-record.jsonl", None, "--column lables", "no record has labels under the key"),
        ("a.jsonl", '{"tokens": ["a"], "tags": ["N"]}', "--column tag", "under the key 'tag'"),
        ("nested-layers.tsv", None, "",
         "--column 2 (I-FAC, B-PER, I-PER, O) or --column 3 (O, B-GPE) or --column 4 (O)"),
        ("a.txt", "Mara B-PER O\nOslo B-LOC B-PER\nran O O\n", "", "--column 2"),
        ("a.txt", "the DET DET\ndog NOUN VERB\nran VERB NOUN\n", "", "--column 2"),
        ("a.csv", "word,pos,ner\nMara,NNP,B-PER\n", "", "--column pos (NNP) or --column ner"),
        ("a.csv", "word,annotator,pred\nthe,DET,DET\n", "", "--column annotator"),
        ("a.csv", "lemma,surface,tag\ngo,went,V\nsee,saw,V\n", "--column tag",
         "--word-column lemma"),
        ("a.tsv", "".join(f"w{i}\tN\n" for i in range(100)), "", "every label is 'N'"),
        ("a.tsv", "".join(f"w\tid{i}\n" for i in range(100)), "", "100 different labels"),
        ("a.tsv", "".join(f"w\tN\t0.{i % 30}\n" for i in range(120)), "", "--column 2 (N)"),
        ("a.tsv", "The\tthe\nowl\towl\nsat\tsit\n" * 40, "", "most labels equal their words"),
        ("ignore-index.jsonl", None, "", "line 1 has the label -100"),
        ("a.tsv", "Mara\t1\n##s\t-100\n", "--label-names O,B-PER", "line 2 has the label -100"),
        ("a.jsonl", '{"tokens": ["a", "b", "c"], "ner": [[0, 1, "X"]]}', "", "tokens-inclusive"),
        ("a.csv", "word,form,tag\nwent,go,V\n", "", "--word-column word (went) or"),
        ("a.tsv", "The dog ran\tDET NOUN VERB\n", "", "save one token per row"),
        ("standoff.ann", None, "", "brat"),
        ("a.tsv", "R1\tIn Arg1:T1 Arg2:T2\r\nT1\tPER 0 4;6 9\tMara Lee", "", "brat"),
        ("webanno.tsv", None, "", "WebAnno TSV is not supported; export it as CoNLL"),
        ("a.txt", "\ufeff # webanno.custom.Name | value\r\n1-1\tMara\tB-PER", "", "WebAnno"),
        ("a.tsv", "#FORMAT=WebAnno TSV 3.2\n1-1\t0-4\tMara" + "\t_" * 7, "", "WebAnno"),
        ("a.json", '{"paragraphs": [{"raw": "a"}]}', "", "the keys are paragraphs"),
        ("section-markers.tsv", None, "--column 2", "on line 1"),
        ("section-markers.tsv", None, "--column 2", "--comment '<'"),
        ("a.conll", "Mara B-PER\n%% part 2 of 3\nran O\nfar O\n", "", "--comment %"),
        ("span-pair.json", None, "", "--characters"),
        ("a.jsonl", build_span_record("Mara left Oslo", [1, 3, "P"], [11, 13, "L"]), "",
         "4 of 4 span boundaries are inside words"),
        ("a.jsonl", build_span_record("🎉ab", [2, 3, "X"]), "--characters", "--offsets utf-16"),
        ("a.json", json.dumps([build_task([(0, 4, "P")], [])]), "", "2 annotations differ"),
    ],
    ids=lambda value: str(value)[:30],
)  # fmt: skip
def test_train_rejects_ambiguous_file_with_a_specific_error(run, name, text, options, message):
    write_file(name, resolve_sample(name, text))
    assert (result := run(f"train hmm {name} -o m.json {options}")).has_error(message), result.err


def test_explicit_column_skips_label_validation(run):
    assert (
        format_corpus(read_corpus(SAMPLE_DIRECTORY / "nested-layers.tsv", column=4)).count("/O")
        == 6
    )


@pytest.mark.parametrize(
    ("name", "unit"),
    [("utf16-offsets.jsonl", "utf-16"), ("token-index-spans.jsonl", "tokens"),
     ("label-studio.json", "code-points")],
)  # fmt: skip
def test_offset_unit_is_reported(run, name, unit):
    assert f"spans counted in {unit} in" in run("train hmm -o m.json", SAMPLE_DIRECTORY / name).err


def test_ignore_index_is_a_missing_label_in_partly_labelled_text():
    [sentence] = read_partly_labelled(
        SAMPLE_DIRECTORY / "ignore-index.jsonl", label_names=["O", "B-PER"]
    )
    assert [label for _, label in sentence] == [None, "B-PER", None, "O", None]


@pytest.mark.parametrize("text", [None, "FORM\tNE-MAIN\r\nMara\tB-PER\r\n" + "ran\tO\r\n" * 5])
def test_tag_keeps_an_upper_case_header(run, text):
    write_file("a.tsv", text := resolve_sample("task-header.tsv", text))
    result = run("tag a.tsv -m en-ner-hmm --column 2")
    assert "6 tokens" in result.err and result.out.splitlines()[0] == text.splitlines()[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (None, "word,checked,label\nthe,X,DET\nbill,X,NOUN\n"),
        ("token;done\r\nthe;X\r\nbill;", "token;done;label\r\nthe;X;DET\r\nbill;;NOUN"),
        ("word,pred,gold\nthe,X,X\n", "word,pred,gold\nthe,DET,X\n"),
    ],
)
def test_tag_does_not_overwrite_a_column_that_has_another_name(run, text, expected):
    assert run("tag", stdin=resolve_sample("checked.csv", text)).out == expected


@pytest.mark.parametrize("text", [None, '[\r\n  ["Owls hunt", {"entities": []}]\r\n]'])
def test_tag_writes_an_array_for_an_array(run, text):
    write_file("a.json", text := resolve_sample("records.json", text))
    run("tag a.json -o out.json")
    records = json.loads(Path("out.json").read_bytes())
    assert len(records) == len(json.loads(text)) and records[0]["tokens"] == ["Owls", "hunt"]


@pytest.mark.parametrize("text", [None, '{"text": "Mara left Oslo.", "label": [{"start": 0, '
    '"end": 4, "label": "PER"}]}\n{"text": "George Bush spoke."}'])  # fmt: skip
def test_a_record_without_spans_is_all_o_after_tagging(run, text):
    write_file("a.jsonl", resolve_sample("no-span-record.jsonl", text))
    run("tag a.jsonl -m en-ner-hmm -o out.jsonl")
    expected = "Mara/B-PER left/O Oslo/O ./O | George/O Bush/O spoke/O ./O"
    assert format_corpus(read_corpus("out.jsonl", column="label")) == expected


@pytest.mark.parametrize("text", [None, "a PER_B PER_B\r\nb PER_I O\r\nc LOC_B LOC_B"])
def test_an_underscore_may_separate_a_prefix_from_its_type(run, text):
    write_file("a.conll", resolve_sample("underscore-prefix.conll", text))
    line = "eval a.conll --column 2 --predicted a.conll --predicted-column 3 --json"
    assert run(line).records[0]["f1"] == 0.5
    assert score_spans(*[[["B_PER", "I_PER"]]] * 2).micro.f1 == 1


def test_non_span_labels_are_reported(run):
    write_file("a.conll", "Mara PER\nran O\nfar O\n")
    assert "'PER' on line 1 is not O" in run("eval a.conll --predicted a.conll").err
    with pytest.raises(InputError, match="span labels such as B-PER, got 'PER'"):
        score_spans([["PER", "O"]], [["PER", "O"]])


@pytest.mark.parametrize("text", [None, ">one\r\ncttcatgtgaaagc\r\nagacgtaagtca"])
def test_fasta_tagging_ignores_and_preserves_case(run, text):
    text = resolve_sample("soft-masked.fasta", text)
    masked_output, uppercase_output = (
        run("tag -m splice-site", stdin=fasta).out for fasta in (text, text.upper())
    )
    assert masked_output.upper() == uppercase_output.upper()
    assert [token[0] for token in masked_output.split()[1:]] == [*"".join(text.split()[1:])]


def test_a_model_of_lower_case_bases_reads_fasta_in_either_case(run):
    write_file(
        "m.json", '{"start": {"S": 1}, "A": {"S": {"S": 1}}, "B": {"S": {"a": 0.5, "c": 0.5}}}'
    )
    assert run("tag -m m.json", stdin=">x\naC\n").out == ">x\na/S C/S\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [("stars.csv", None), ("a.tsv", "score\treview\tuser\n1\tSo dull\tann\n5\tFine film\tbob\n")],
)
def test_train_classifier_rejects_an_ambiguous_label_column(run, name, text):
    write_file(name, resolve_sample(name, text))
    assert run(f"train classifier {name} -o m.json").has_error("or --column")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("comment.tsv", None),
        ("a.tsv", "comments\tbad\nSo dull\tbad\nFine acting\tgood\nA dull film\tbad\n"),
        ("a.csv", "Body;Class\r\nSo dull;bad\r\nFine acting;good\r\nA dull film;bad"),
        ("a.tsv", "label\tinhalt\nbad\tSo dull\ngood\tFine acting\nbad\tA dull film\n"),
    ],
)
def test_train_classifier_skips_the_header(run, name, text):
    write_file(name, resolve_sample(name, text))
    assert "3 texts, 7 tokens, 2 labels" in run(f"train classifier {name} -o m.json").err


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("body.csv", None, "bad good bad"),
        ("a.tsv", "day\tnote\r\n1\tSo dull\r\n2\tFine acting", "bad good"),
        ("genres.tsv", None, "good ? bad ?"),
        ("a.txt", "message\tSo dull\nnews\tFine acting\n", "bad good"),
        ("one-column.csv", None, "bad good good bad bad"),
        ("a.csv", "Fine\r\nSo dull\r\nSo dull\r\nSo dull", "good bad bad bad"),
    ],
)
def test_classify_prints_one_label_per_text(run, name, text, expected):
    run("train classifier -o m.json", SAMPLE_DIRECTORY / "films.tsv")
    write_file(name, text := resolve_sample(name, text))
    for result in run(f"classify {name} -m m.json"), run("classify -m m.json", stdin=text):
        pairs = zip(result.out.split(), expected.split(), strict=True)
        assert all(label in (actual, "?") for actual, label in pairs)


def test_read_corpus_accepts_an_open_file(run):
    path = SAMPLE_DIRECTORY / "spreadsheet.csv"
    Path("a.csv.gz").write_bytes(gzip.compress(path.read_bytes()))
    with open(path, encoding="utf-8") as text_file, open(path, "rb") as binary_file:
        assert read_corpus(text_file) == read_corpus(binary_file) == read_corpus(path)
        assert not (text_file.closed or binary_file.closed)
    with gzip.open("a.csv.gz") as gzip_file:
        assert read_corpus(gzip_file) == read_corpus(path)
    with pytest.raises(InputError, match="a path or an open file"):
        read_corpus(["Owls/N"])


@pytest.mark.parametrize("quote", ["", '"'])
def test_a_csv_cell_may_be_longer_than_the_csv_modules_default_limit(run, quote):
    write_file("a.csv", f"label,text\ngood,{quote}{'fine ' * 30_000}{quote}\nbad,dull\n")
    assert [len(words) for words, _ in read_labelled_texts("a.csv")] == [30_000, 1]


def test_a_message_names_a_parameter_in_python_and_an_option_in_a_shell(run):
    assert run("train hmm -o m.json", SAMPLE_DIRECTORY / "latin-1.conll").has_error(
        "--encoding latin-1"
    )
    with pytest.raises(InputError, match="encoding='latin-1'"):
        read_corpus(SAMPLE_DIRECTORY / "latin-1.conll")


@pytest.mark.parametrize("name", ["upper-case-keys.json", "matrices.json"])
def test_handwritten_hmm_loads_in_alternative_notations(run, name):
    assert (
        run("tag -m", SAMPLE_DIRECTORY / name, stdin="hat coat coat").out
        == "hat/DRY coat/WET coat/WET\n"
    )
