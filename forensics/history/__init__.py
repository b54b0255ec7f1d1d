"""A file's bytes in, what they say about the file out. None of it feeds a pixel verdict."""
