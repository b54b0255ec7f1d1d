"""One Prefect flow to a module."""
