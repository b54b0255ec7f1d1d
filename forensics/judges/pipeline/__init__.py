"""The papers' method: standardise, reduce, then search and calibrate a classifier."""
