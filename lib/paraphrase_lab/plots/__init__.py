"""One theme, one function per figure, and the widgets."""
