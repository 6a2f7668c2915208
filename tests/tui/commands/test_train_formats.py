"""The labelled input formats, each as a sample file and as inline variants."""

import gzip
import json
from pathlib import Path

import pytest

from tagtrellis import read_corpus
from tagtrellis.corpus.reading import read_unlabelled
from tests.tui.commands.cli_runner import resolve_sample, write_file

OTHER_COLUMNS = "\t_\t_\t_\t0\tdep\t_\t"
EXPECTED_SPANS = "Ann/B-PER Lee/I-PER saw/O Oslo/B-LOC ./O"
PRODIGY_RECORD = {
    "text": "New-York won",
    "tokens": [{"text": "New-York", "start": 0, "end": 8}, {"text": "won", "start": 9, "end": 12}],
    "spans": [{"start": 0, "end": 8, "token_start": 0, "token_end": 0, "label": "GPE"}],
    "answer": "accept",
}

# A token is split at a span boundary only when the labels are read.
UNSPLIT_WORDS = {"x/O Oslo/B-L | no/O": ["xOslo"], "a/B-A b/O": ["ab"]}

FORMAT_CASES = [
    ("pair-per-line.txt", None, None, "Owls/N hunt/V | Mice/N hide/V well/R"),
    ("a.pos", "3/4/cd\r\n./.\r\n\r\nGo/vb", None, "3/4/cd ./. | Go/vb"),
    ("a.txt", "a_DT\nowl_NN\n###_###\nfly_VB\n", None, "a/DT owl/NN | fly/VB"),
    ("underscores.txt", None, None, "Owls/N hunt/V mice/N | The/D file_name/N changed/V"),
    ("a.txt", "and/or_CC ._.\r\nGo_VB", None, "and/or/CC ./. | Go/VB"),
    ("a.txt", "a_det b_noun\nc_det d_noun\n", None, "a/det b/noun | c/det d/noun"),
    ("source-comments.tsv", None, "3", "Eulen/O in/O Ulm/B-LOC | Ja/O"),
    ("a.txt", "#doc 1\r\n1\t#\tSYM\r\n2\tgo\tV\r\n\r\n#\r\n1\tno\tX", None, "#/SYM go/V | no/X"),
    ("a.txt", "# from the web\n1 Owls N\n2 # SYM\n", None, "Owls/N #/SYM"),
    ("a.tsv", "#\tword\ttag\n1\tOwls\tN\n# aside\n2\tfly\tV\n", None, "Owls/N fly/V"),
    ("names.conllu", None, "misc:name", "Visit/O Oslo/B-LOC ./O"),
    ("a.txt", f"1\tUlm\t_{OTHER_COLUMNS}NE=B-x|a=1\r\n2\tist\t_{OTHER_COLUMNS}_", "MISC:NE",
     "Ulm/B-x ist/O"),
    ("a.conllu", f"1\ta\t_{OTHER_COLUMNS}XLang=en|Lang=de\n", "misc:Lang", "a/de"),
    ("named-columns.conllup", None, None, "zu/ADP dem/DET Rhein/PROPN"),
    ("named-columns.conllup", None, "ne", "zu/O dem/O Rhein/B-LOC"),
    ("a.txt", "# global.columns = FORM P:MWE\r\nup\t1\r\n\r\ngo\t*", "p:mwe", "up/1 | go/*"),
    ("a.conllu", "# global.columns = ID NER FORM\n1\tO\tgo\n", None, "go/O"),
    ("two-files-joined.conll", None, None, "Owls/N hunt/V | Owls/N hide/V"),
    ("a.csv", '\ufeff"word","tag"\r\na,N\r\n\ufeff"word","tag"\r\na,V', None, "a/N | a/V"),
    ("a.txt", "\ufeffa/N b/V\n\ufeffa/N c/V\n", None, "a/N b/V | a/N c/V"),
    ("boundary-token.txt", None, "3", "Ann/B-PER left/O | Oslo/O slept/O"),
    ("a.txt", "a\tN\r\n-X-\t-X-\r\n-X-ray\tN", None, "a/N | -X-ray/N"),
    ("a.txt", "-X- O\na N\nb V\n-X-\nc N\n", None, "a/N b/V | c/N"),
    ("cell-with-line-break.csv", None, None, "Owls/N hunt/V"),
    ("a.csv", 'Note;Token;POS\r\n"a\r\n\r\nb";Owls;N\r\n;fly;V', None, "Owls/N fly/V"),
    ("a.csv", 'word,note,tag\na,"x\n-X- b,c,D",N\n', None, "a/N"),
    ("space-as-word.csv", None, None, "Owls/N  /SPACE hunt/V"),
    ("a.csv", "token,label\r\n ,_SP\r\na,N", None, " /_SP a/N"),
    ("a.tsv", "a\tN\n \tSP\n", None, "a/N  /SP"),
    ("empty-row-with-ids.csv", None, None, "Owls/N hunt/V | Mice/N"),
    ("a.csv", "Sentence #;Word;Tag\r\nS1;a;N\r\n;;\r\n;b;V\r\nS2;c;N", None, "a/N b/V | c/N"),
    ("a.tsv", "doc\tsent\tform\tpos\nx\t1\ta\tN\n\nx\t1\tb\tV\ny\t1\tc\tN\n", None,
     "a/N b/V | c/N"),
    ("span-objects.jsonl", None, None, EXPECTED_SPANS),
    ("span-triples.json", None, None, EXPECTED_SPANS),
    ("a.jsonl", '{"text": "xOslo ", "label": [[1, 6, "L"]]}\r\n{"text": "no", "label": []}', None,
     "x/O Oslo/B-L | no/O"),
    ("a.jsonl", '{"text": "é b", "entities": [{"start_offset": 0, "end_offset": 1, "label": "E"}]}',
     None, "é/B-E b/O"),
    ("a.jsonl", f'{json.dumps(PRODIGY_RECORD)}\n{json.dumps({"text": "no", "answer": "accept"})}',
     None, "New-York/B-GPE won/O | no/O"),
    ("a.json", '{"text": "ab", "tokens": [{"id": 0, "start": 0, "end": 2}], "sents": [{"start": 0, '
     '"end": 2}], "ents": [{"start": 0, "end": 1, "label": "A"}]}', None, "a/B-A b/O"),
    ("a.jsonl", '["a b", {"entities": [[0, 1, "A"], [2, 3, "A"]]}]\n', None, "a/B-A b/B-A"),
    ("a.json", '{"classes": ["A"], "annotations": [["a b", {"entities": [[0, 1, "A"]]}], null]}',
     None, "a/B-A b/O"),
    ("a.json", '[{"text": "a", "label": [{"start": 0, "end": 1, "labels": ["A"]}]}]', None,
     "a/B-A"),
    ("a.tsv", 'word\ttag\n""""\tP\n","\tP\n', None, '"/P ,/P'),
    ("a.csv", "sep=;\r\nword;tag\r\na,b;N\r\n", None, "a,b/N"),
]  # fmt: skip


@pytest.mark.parametrize(("name", "text", "column", "expected"), FORMAT_CASES)
def test_file_parses_identically_from_path_gzip_and_pipe(run, name, text, column, expected):
    write_file(name, text := resolve_sample(name, text))
    corpus = read_corpus(name, column=column)
    assert " | ".join(" ".join(map("/".join, sentence)) for sentence in corpus) == expected
    words = [[word for word, _ in sentence] for sentence in corpus]
    words[0] = (
        UNSPLIT_WORDS.get(expected, words[0]) if "xOslo" in text or '"ab"' in text else words[0]
    )
    assert read_unlabelled(name) == words
    Path(f"{name}.gz").write_bytes(gzip.compress(text.encode()))
    assert read_corpus(f"{name}.gz", column=column) == corpus

    option = f"--column {column}" if column else ""
    summary = run(f"train hmm {name} -o named.json {option}").err.splitlines()[0]
    assert f"{len(corpus)} sentence" in summary and f"{sum(map(len, corpus))} token" in summary
    run(f"train hmm - -o piped.json {option}", stdin=text)
    assert Path("piped.json").read_bytes() == Path("named.json").read_bytes()
    records = run("tag -m named.json --json", stdin=text).records
    assert [record.get("predicted_tokens") or record["tokens"] for record in records] == words


def test_each_command_prints_the_same_summary_line(run):
    write_file("a.csv", "sentence_id,word,pos,tag\n1,Owls,NNS,N\n1,hunt,VBP,V\n2,Mice,NNS,N\n")
    summary = (
        "read a.csv as CSV: 2 sentences, 3 tokens, 2 labels; words in column word, labels in "
        "column tag; unused columns: pos"
    )
    for line in "train hmm a.csv -o m.json", "eval a.csv -m m.json", "walk --plain --corpus a.csv":
        assert run(line).err.splitlines()[0] == summary
    assert run("cluster a.csv --classes 2").err.startswith("read a.csv as CSV: 2 sentences, 3 tok")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("lists-in-cells.csv", None, "one word per cell, got lists"),
        ("a.csv", "id;words;ner\r\n1;['a' 'b'];[0 1]", "one word per cell, got lists"),
        ("a.tsv", 'tokens\ttags\n["a"]\t["N"]\n', "one word per cell, got lists"),
        ("a.csv", "text,labels\nOwls hunt,N V\n", "whole sentences"),
        ("brackets.mrg", None, "parse trees in brackets"),
        ("a.txt", "(S (N a))\r\n(S (V b))", "parse trees in brackets"),
        ("a.txt", "(ROOT\n  (NP (DT a) (NN b)))\n", "parse trees in brackets"),
        ("three-lines.txt", None, "each sentence takes 3 lines"),
        ("a.txt", "Ann\tleft\r\nNNP\tVBD\r\nB-p\tO\r\nGo\t.\r\nVB\t.\r\nO\tO", "takes 3 lines"),
        ("a.txt", "Owls hunt mice\nN V N\n\nGo on\nV R\n", "takes 2 lines"),
        ("a.txt", '<?xml version="1.0"?>\n<s/>\n', "XML is not supported"),
        ("a.jsonl", '{"text": "a b", "label": [[0, 3, "P"], [2, 3, "L"]]}',
         "P 'a b' and L 'b' overlap"),
        ("a.jsonl", '{"text": "a", "label": [[0, 9, "P"]]}', "covers no word"),
        ("a.jsonl", '{"text": "a b", "spans": [{"start": 0, "end": 1, "label": "P", "text": "b"}]}',
         "select 'a', expected 'b'"),
        ("a.jsonl", '{"text": "a b", "label": "good"}', "must have a list of labels or spans"),
        ("a.jsonl", '{"text": "a", "label": []}\n{"text": "a", "label": [["0", 1, "P"]]}',
         "record 2 (from line 2): [\"0\", 1, \"P\"] is not a span"),
        ("a.jsonl", '{"tokens": ["a"], "tags": ["N"], "tags": ["V"]}', '"tags" appears twice'),
        ("a.csv", 'word,tag\n",P\na,N\n",P\n', "must not contain a line break"),
        ("a.bio", "O\tshow\nB-ACTOR\ttom\n", "column 1 appears to contain labels"),
        ("a.txt", "[('a', 'N'), ('b', 'V')]\n[('c', 'N'), ('d', 'V')]\n", "printed tuples"),
        ("offsets.csv", None, "--column start (0, 5) or --column end"),
        ("a.txt", "Owls hunt\nMice hide\n", "format is plain text"),
        ("a.txt", "a/N\nb/V\n" * 600 + "a/N b/V\n", "line 1201 has several tokens"),
    ],
)  # fmt: skip
def test_unsupported_format_is_rejected_with_a_specific_error(run, name, text, message):
    write_file(name, resolve_sample(name, text))
    assert run(f"train hmm {name} -o m.json").has_error(message)
    assert run("train hmm - -o m.json", stdin=resolve_sample(name, text)).has_error(message)


def test_word_column_option_resolves_ambiguous_columns(run):
    write_file("ids.tsv", "1\tThe\tD\n1\towl\tN\n2\tIt\tP\n2\tsat\tV\n")
    assert list(map(len, read_corpus("ids.tsv", word_column=2))) == [2, 2]
    write_file("first.bio", "O\tshow\nB-x\ttom\n")
    assert read_corpus("first.bio", word_column=2) == [[("show", "O"), ("tom", "B-x")]]
    write_file("spam.csv", "v1,v2\nham,See you soon\nspam,Win cash now\nham,Call me later\n")
    assert "3 texts, 9 tokens, 2 labels" in run("train classifier spam.csv -o m.json").err
    assert run("walk spam.csv").has_error("--corpus FILE")


def test_misc_column_requires_an_existing_key(run):
    write_file("a.conllu", resolve_sample("names.conllu", None))
    assert run("train hmm a.conllu -o m.json --column misc").has_error(
        "(the keys are name, SpaceAfter)"
    )
    assert run("train hmm a.conllu -o m.json --column misc:nmae").has_error("no token has the key")
