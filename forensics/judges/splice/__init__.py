"""Tell spliced photos from authentic ones at a stated false-alarm rate, or decline to."""
