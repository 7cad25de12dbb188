from paraphrase_lab.extraction.fragments import phrase_pairs

fragments = phrase_pairs
