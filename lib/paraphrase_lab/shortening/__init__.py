"""Part 1: shorten sentences by statistical machine translation (Finch, Watanabe and Sumita)."""
