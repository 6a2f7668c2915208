"""The content of each step of each view, as data. The reference computes every number."""
