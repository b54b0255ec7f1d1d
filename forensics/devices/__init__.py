"""Sensor noise: residuals from pixels, fingerprints from residuals, and how well two agree."""
