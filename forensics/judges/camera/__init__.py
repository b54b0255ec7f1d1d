"""Name a camera from three kinds of trace, or decline to."""
