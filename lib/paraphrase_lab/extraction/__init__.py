"""Part 2: extract paraphrases with a document structure model (Wang et al.)."""
