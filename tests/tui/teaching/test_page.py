"""The file of a web page, and its display in a notebook. test_browser.py opens the page."""

import json
import re
import zlib
from base64 import b64decode
from pathlib import Path
from xml.etree import ElementTree

import pytest

import tagtrellis
from tagtrellis_tui import show
from tests.tui.teaching.browser_fixtures import import_optional

MARKUP_TOKENS = ["</script>", "<img/src=x/onerror=alert(1)>", "$title", '"&amp;']
TWELVE_WORD_SENTENCE = "Some questioned if Tim Cook's product would be a breakaway hit"


def decode_recording(page):
    data = json.loads(zlib.decompress(b64decode(re.search(r'id="steps">(.*?)<', page)[1])))
    return data["views"], data["pool"]


def build_markup_hmm():
    labels = MARKUP_TOKENS[:2]
    tables = {"transition": {a: dict.fromkeys(labels, 0.5) for a in labels}}
    tables["emission"] = {label: dict.fromkeys(MARKUP_TOKENS, 0.25) for label in labels}
    return tagtrellis.hmm_from_probabilities(start=dict.fromkeys(labels, 0.5), **tables)


def test_a_page_of_12_words_and_17_labels_has_the_references_numbers_in_under_1_mb(run):
    assert run("walk -m en-pos-crf --export a.html", TWELVE_WORD_SENTENCE).status == 0
    assert Path("a.html").stat().st_size < 1_000_000
    views, pool = decode_recording(Path("a.html").read_text("utf-8"))
    assert [view["name"] for view in views] == [
        "Viterbi",
        "Greedy",
        "Beam of 2",
        "Forward-backward",
    ]
    trellis = tagtrellis.load("en-pos-crf").trellis(tagtrellis.tokenize(TWELVE_WORD_SENTENCE))
    table = tagtrellis.viterbi(trellis, tagtrellis.every_cell).table
    columns = pool[pool[views[0]["units"]["ln"]["steps"][-1]]["grid"]]["columns"]
    assert (len(columns), len(pool[columns[0]])) == (12, 17)
    for column, scores in zip(columns, table, strict=True):
        actual = [float(text) for text, *_ in pool[column]]
        assert actual == pytest.approx(list(scores.values()), abs=0.0051)


def test_an_oversized_page_is_refused_with_the_maximum_word_count(run):
    assert run("walk -m classroom --export a.html", "word " * 100).has_error("its first 75 words")
    assert not Path("a.html").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        "eat -m janet",
        "-m sitting",
        "--view greedy",
        "--view k-best",
        "--view quiz",
        "--view counts",
    ],
)
def test_every_view_exports_to_html(run, arguments):
    assert run(f"walk {arguments} --export a.html").status == 0
    views, _ = decode_recording(Path("a.html").read_text("utf-8"))
    assert len(views) == {"k-best": 5, "counts": 1, "quiz": 1}.get(arguments.split()[-1], 4)


def test_show_escapes_words_in_the_page_and_the_svg():
    page = show(build_markup_hmm(), MARKUP_TOKENS)
    assert page.html.count("</script>") == 2 and "<img" not in page.html
    assert "<script" not in page._repr_html_()
    assert set(MARKUP_TOKENS[2:]) <= set(ElementTree.fromstring(page._repr_svg_()).itertext())
    assert "0.0448" in repr(show("hot-cold"))


def test_a_notebook_has_the_page_and_a_picture_that_survives_sanitizing():
    nbformat, nbclient, nbconvert, _ = map(
        import_optional, ("nbformat", "nbclient", "nbconvert", "ipykernel")
    )
    cell = nbformat.v4.new_code_cell("from tagtrellis_tui import show\nshow('hot-cold', '3 1')")
    notebook = nbclient.execute(nbformat.v4.new_notebook(cells=[cell]))
    picture, script = (output.data for output in notebook.cells[0].outputs)
    assert "0.0448" in picture["image/svg+xml"] and "srcdoc" in script["application/javascript"]
    html, _ = nbconvert.HTMLExporter(sanitize_html=True).from_notebook_node(notebook)
    assert 'src="data:image/svg+xml' in html and "&lt;i" not in html and "srcdoc" not in html


def test_the_why_not_view_needs_labels_for_an_export(run):
    assert run("walk --view why-not --export w.html").has_error("--pin or --gold")


def test_an_svg_export_has_the_theme(run):
    run("walk --theme dark --export a.svg")
    assert 'fill="#11151c"' in Path("a.svg").read_text("utf-8")
    assert run("walk --theme unknown --export a.html").has_error("theme must be one of")
