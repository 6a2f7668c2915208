"""Corpus reading and writing, tokenization and evaluation metrics."""
