"""JPEG grids and tables, found from decoded pixels."""
