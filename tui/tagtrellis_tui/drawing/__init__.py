"""Grids and explanations as data, and their rendering as text, independent of any model."""
