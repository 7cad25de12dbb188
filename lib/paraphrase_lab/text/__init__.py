"""Words and sentences, and rough glosses of Japanese."""
