"""The released statistics of judgements."""
