"""Feature extraction: feature functions, word shapes and unknown-word classes."""
