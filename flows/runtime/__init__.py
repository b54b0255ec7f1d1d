"""What a flow runs on, and how it shows in Prefect and the terminal."""
