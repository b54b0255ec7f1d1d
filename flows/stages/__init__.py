"""The stages that flows are made of."""
