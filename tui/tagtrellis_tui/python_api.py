"""The Python API of the visualizer: `walk` for a terminal and `show` for a notebook."""

import json
import sys
from base64 import b64encode
from collections.abc import Sequence
from html import escape
from importlib import import_module

from tagtrellis import InputError, tokenize
from tagtrellis.models.tagger import Tagger
from tagtrellis.tokens import Token
from tagtrellis_tui.export import svg, text
from tagtrellis_tui.export.document import build_snapshot
from tagtrellis_tui.page.assembly import render_walkthrough_page
from tagtrellis_tui.walkthrough.model_cache import ModelCache
from tagtrellis_tui.walkthrough.plain_text import PIPE_WIDTH, iter_plain_text
from tagtrellis_tui.walkthrough.request import VIEWS, Request, build_walkthrough
from tagtrellis_tui.walkthrough.steps import DisplayOptions, Walkthrough
lazy from tagtrellis_tui.visualizer.app import Visualizer

type Sentence = str | Sequence[Token] | None

# `element` is the output area in Jupyter. It is a jQuery object in the classic notebook.
NOTEBOOK_SCRIPT = """{
  const area = typeof element === "undefined" ? document.body : (element[0] ?? element);
  const frame = document.createElement("iframe");
  frame.onload = () => {
    const image = area.closest(".jp-OutputArea-child, .output_area")?.previousElementSibling;
    if (image) image.style.display = "none";
  };
  area.append(Object.assign(frame, {width: "100%", height: 500, style: "border: 0"}, VALUES));
}"""


def walk(model: Tagger | str, sentence: Sentence = None, view: str = "viterbi") -> None:
    """Open the visualizer on `model`, which is a tagger, a bundled model's name or a path.

    If there is no terminal, print the steps instead.
    """
    request, model_cache = _build_request(model, sentence, view)
    if has_terminal():
        Visualizer(lambda: request, model_cache).run_until_exit()
    else:
        walkthrough = build_walkthrough(request, model_cache)
        sys.stdout.writelines(
            iter_plain_text(walkthrough, DisplayOptions(walkthrough.units), PIPE_WIDTH)
        )


def show(model: Tagger | str, sentence: Sentence = None, view: str = "viterbi") -> NotebookPage:
    """Return the `view` walkthrough of `sentence` under `model` as a web page, which a notebook
    displays as a cell's result.
    """
    request, model_cache = _build_request(model, sentence, view)
    return NotebookPage(build_walkthrough(request, model_cache), request.width)


class NotebookPage:
    """A walkthrough in the formats that Jupyter displays. `html` is the complete web page."""

    def __init__(self, walkthrough: Walkthrough, beam_width: int) -> None:
        self._snapshot = build_snapshot(walkthrough, walkthrough.units)
        self.html = render_walkthrough_page(walkthrough, walkthrough.units, beam_width)

    def _ipython_display_(self) -> None:
        """Display an image, and a script that replaces it with the page.

        A sanitizer would escape the markup of `_repr_html_`, but it only drops a script.
        """
        publish_data = import_module("IPython.display").publish_display_data
        publish_data({"image/svg+xml": self._repr_svg_(), "text/plain": repr(self)})
        values = json.dumps({"title": self._snapshot.title, "srcdoc": self.html}).replace(
            "<", "\\u003c"
        )
        publish_data({"application/javascript": NOTEBOOK_SCRIPT.replace("VALUES", values)})

    def _repr_html_(self) -> str:
        """Return the page in an iframe, with a static image for notebooks that disable scripts."""
        encoded_svg = b64encode(self._repr_svg_().encode()).decode()
        title = escape(self._snapshot.title)
        return (
            f'<div><img alt="{title}" src="data:image/svg+xml;base64,{encoded_svg}">'
            f'<iframe title="{title}" width="100%" height="500" style="border: 0" '
            f'onload="this.previousSibling?.remove()" srcdoc="{escape(self.html)}"></iframe></div>'
        )

    def _repr_svg_(self) -> str:
        return svg.render_document(self._snapshot)

    def __repr__(self) -> str:
        return text.render_document(self._snapshot)


def has_terminal() -> bool:
    """Whether standard input, output and error are all terminals."""
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))


def _build_request(
    model: Tagger | str, sentence: Sentence, view: str
) -> tuple[Request, ModelCache]:
    """Return the request for `model`, `sentence` and `view`, and a cache that can load `model`."""
    if view not in VIEWS:
        raise InputError(f"view must be one of {', '.join(VIEWS)}, got {view!r}")
    model_cache = ModelCache()
    name = model_cache.register_model(model)
    split_text = model_cache.select_splitter(name, tokenize)
    words = split_text(sentence) if isinstance(sentence, str) else sentence
    request = Request([], name, split_text=split_text).replace_words(
        model_cache.load_example(name) if words is None else list(words)
    )
    return request.select_view(view), model_cache
