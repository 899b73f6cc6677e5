"""The model that segments whatever is clicked. docs/training.md describes the method."""
