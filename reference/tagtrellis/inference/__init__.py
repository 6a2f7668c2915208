"""Inference algorithms. They take a trellis, and are independent of the model."""
