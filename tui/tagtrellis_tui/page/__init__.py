"""A walkthrough as one web page, which replays recorded steps and computes no scores."""
