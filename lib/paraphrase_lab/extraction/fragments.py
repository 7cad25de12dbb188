"""Phrase-level paraphrases from related sentences, which Wang §3.3 leaves for later."""

from collections import Counter
from collections.abc import Iterator
from itertools import product

import pandas as pd

from paraphrase_lab.errors import TooSmall
from paraphrase_lab.smt.alignment import Links
from paraphrase_lab.smt.phrases import phrase_spans, symmetric_alignment
from paraphrase_lab.text.wordnet import word_similarities
from paraphrase_lab.text.words import analyse
from paraphrase_lab.wang import words

LONGEST = 5
STEM = 3  # Words that share this many first letters are taken for forms of one word.
Phrase = tuple[str, ...]


def phrase_pairs(pairs: pd.DataFrame) -> pd.DataFrame:
    """Return `text_a`, `text_b` and `count` of the phrase pairs in related sentences, commonest first.

    The aligner proposes. A pair is kept if each phrase has a content word that the other lacks, and either
    WordNet finds those close, or both phrases start and end alike, at one end with a content word.
    """
    tokens = [(words(a), words(b)) for a, b in sorted(set(zip(pairs.text_a, pairs.text_b, strict=True)))]
    if not any(a and b for a, b in tokens):
        raise TooSmall("There are no related sentences to take phrases from; give more documents.")
    left, right = [a for a, _ in tokens], [b for _, b in tokens]
    vocabulary = sorted({word for sentence in left + right for word in sentence})
    close = zip(*word_similarities(vocabulary).nonzero(), strict=True)
    alike = {(vocabulary[i], vocabulary[j]) for i, j in close}
    kinds = {word: analyse(word, language="en")[0] for word in vocabulary}

    def unshared(a: Phrase, b: Phrase) -> list[str]:
        stems = {word.removesuffix("s")[:STEM] for word in b}
        return [word for word in a if kinds[word].is_content and word.removesuffix("s")[:STEM] not in stems]

    # Both sides are English, so the aligner is told that a word probably translates as itself or a synonym.
    hints = sorted(alike)
    alignments = symmetric_alignment(
        left + [[a] for a, _ in hints], right + [[b] for _, b in hints], schedule="1^5 H^5", copy_prior=1000
    )
    found: Counter[tuple[str, ...]] = Counter()
    for (first, second), links in zip(tokens, alignments, strict=False):
        # The aligner must link the unmatched parts to something too, and such links are noise.
        links = {(i, j) for i, j in links if (first[i], second[j]) in alike}
        longest = {}  # One phrase pair for each change of words, not every span around it.
        for a, b in sorted(aligned_phrases(first, second, links), key=lambda pair: len(pair[0] + pair[1])):
            changes = tuple(product(unshared(a, b), unshared(b, a)))
            if not 0 < len(changes) <= 2 or sum(kinds[word].is_negation for word in a + b) == 1:
                continue
            framed = (a[0], a[-1]) == (b[0], b[-1]) and (kinds[a[0]].is_content or kinds[a[-1]].is_content)
            synonyms = set(changes) <= alike and len(a) == len(b) and len(set(a) - set(b)) == 1
            if framed or synonyms:
                longest[changes] = tuple(sorted([" ".join(a), " ".join(b)]))
        found.update(longest.values())
    rows = [(*pair, found[pair]) for pair in sorted(found, key=lambda pair: (-found[pair], pair))]
    return pd.DataFrame(rows, columns=["text_a", "text_b", "count"])


def aligned_phrases(left: list[str], right: list[str], links: Links) -> Iterator[tuple[Phrase, Phrase]]:
    """Yield the phrase pairs that no link leaves, with their first and their last words linked."""
    for i1, i2, j1, j2 in phrase_spans(links, len(left), len(right), LONGEST):
        if {(i1, j1), (i2 - 1, j2 - 1)} <= links:
            yield tuple(left[i1:i2]), tuple(right[j1:j2])
