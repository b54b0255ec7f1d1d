"""Simulated edits of real photos, each with its mask, and changes that are no edit."""

EDITS = ("paste", "clone", "inpaint", "heal", "regenerate", "retext")
CHANGES = ("tone", "sharpen", "palette", "caption", "frame", "screenshot")
