"""A function for each figure, which returns it, and the widgets."""
