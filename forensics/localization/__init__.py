"""Where a photo was altered: independent cues, and their fusion. Pixels in, maps out."""
