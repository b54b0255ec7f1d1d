"""Find photos and their labels, decode them, and make their variants."""
