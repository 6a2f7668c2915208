"""Unsupervised and semi-supervised training algorithms."""
