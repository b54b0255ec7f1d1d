"""The feature store: immutable Zarr segments, published by numbered manifests."""
