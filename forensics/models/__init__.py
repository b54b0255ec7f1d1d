"""A trained model, its folder, and when a rebuild replaces it."""
