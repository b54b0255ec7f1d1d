"""Simulated cameras and splices, for the demo, tests and load."""
