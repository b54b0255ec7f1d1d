"""The layout of each file format: where its picture lies, and where its metadata."""
