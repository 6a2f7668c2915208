"""The Textual app, which holds the UI state. The `walkthrough` package supplies the content."""
