"""The models. Each converts a sentence to a trellis."""
