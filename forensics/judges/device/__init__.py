"""The judge of the device recipe: sensor fingerprints."""
