"""One walkthrough for each view."""
