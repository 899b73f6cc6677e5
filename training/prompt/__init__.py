"""The model that segments whatever is clicked. docs/development/training.md has the method."""
