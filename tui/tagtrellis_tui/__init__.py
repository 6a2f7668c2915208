"""The command line and the visualizer. From Python, use `walk`, or `show` in a notebook."""

lazy from tagtrellis_tui.python_api import show, walk

__all__ = ["show", "walk"]
