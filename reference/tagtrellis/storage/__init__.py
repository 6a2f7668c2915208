"""Reading and writing model files, in the saved format and the handwritten format."""
