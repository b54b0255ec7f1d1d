"""Fan photos over a Dask client, into the store or back to the caller."""
