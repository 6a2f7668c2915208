"""Conversion of a walkthrough to a document, and rendering as Markdown, LaTeX, SVG or text."""
