"""Training algorithms, which estimate a model from data."""
