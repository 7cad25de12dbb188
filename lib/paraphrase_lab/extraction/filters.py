"""What tops any ranking by similarity without being a paraphrase: copies, the prompt and fragments."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
from rapidfuzz.distance import Indel, LCSseq
from rapidfuzz.process import cdist
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from paraphrase_lab.extraction.candidates import Candidates, Ranking
from paraphrase_lab.extraction.similarity import Encoded
from paraphrase_lab.wang import words

LEAST_WORDS = 6
MOST_PAIRS = 3  # for one sentence, together with its near-copies
NEAR_COPY = 0.8  # the share of two sentences' words that they have in common, in order
PROMPT_RUN = 5  # A run of this many words is from the prompt,
PROMPT_SHARE = 0.05  # if this share of a topic's documents have it,
PROMPT_DOCUMENTS = 5  # and at least this many.
DEPTH = 300_000  # Only so many of the best pairs are looked at.
# The words with which any essay finds its way, whatever its subject.
_SIGNPOSTS = """addition agree believe conclude conclusion course disagree example explain fact finally
firstly following idea important instance lastly main opinion personally point reason secondly statement
strongly sum support think thirdly view"""
_EMPTY_WORDS = ENGLISH_STOP_WORDS | {word + ending for word in _SIGNPOSTS.split() for ending in ("", "s")}


def filtered_pairs(
    candidates: Candidates, encoded: Encoded, top: int, *, least_content: int = 0
) -> tuple[Ranking, dict[str, int]]:
    """The best `top` pairs that pass every filter, and how much each filter left out.

    A sentence with fewer than `least_content` words about the subject is a formula: "I have two reasons."
    """
    table = candidates.sentences
    sentences = [words(text) for text in table.text]
    table = table.assign(wording=_wordings(sentences))
    is_fragment = np.array([len(sentence) < LEAST_WORDS for sentence in sentences], bool)
    is_prompt = ~is_fragment & _quotes_prompt(table)
    content = np.array([len(set(content_words(sentence))) for sentence in sentences])
    is_formula = ~is_fragment & ~is_prompt & (content < least_content)
    table = table[~(is_fragment | is_prompt | is_formula)]
    left_out = {
        "fragments": int(is_fragment.sum()),
        "quoted prompt": int(is_prompt.sum()),
        "formulas": int(is_formula.sum()),
        "copies": int(table.duplicated(["topic", "wording"]).sum()),
        "near-copies": 0,
        "repeats": 0,
    }
    # Two documents' copies are enough for a wording to meet every other.
    table = table.drop_duplicates(["document", "wording"]).groupby(["topic", "side", "wording"]).head(2)
    rows, wordings = table.index.to_numpy(), table.wording.tolist()
    encoded = encoded[rows]
    a, b, scores = Candidates(table).best(lambda i, j: encoded[i].against(encoded[j]), DEPTH)
    uses = np.zeros(len(table), int)
    listed: dict[frozenset[str], int] = {}
    for rank, (i, j) in enumerate(zip(a, b, strict=True)):
        first, second = wordings[i], wordings[j]
        if len(listed) == top:
            break
        if _is_near_copy(first, second):
            left_out["near-copies"] += first != second
        elif max(uses[i], uses[j]) >= MOST_PAIRS or frozenset((first, second)) in listed:
            left_out["repeats"] += 1
        else:
            listed[frozenset((first, second))] = rank
            alike = cdist([first, second], wordings, scorer=Indel.normalized_similarity, dtype=np.float64)
            uses += alike.max(axis=0) >= NEAR_COPY
    kept = list(listed.values())
    return (rows[a[kept]], rows[b[kept]], scores[kept]), left_out


def content_words(sentence: list[str]) -> list[str]:
    return [word for word in sentence if word.split("'")[0] not in _EMPTY_WORDS and not word.endswith("n't")]


def _wordings(sentences: list[list[str]]) -> list[str]:
    """One character for each word. Articles, endings and most slips of spelling make no difference."""
    letters: dict[str, str] = {}

    def letter(word: str) -> str:
        stem = word.removesuffix("s")[:4] if len(word) > 3 else word
        return "" if word in ("a", "an", "the") else letters.setdefault(stem, chr(len(letters)))

    return ["".join(map(letter, sentence)) for sentence in sentences]


def _is_near_copy(first: str, second: str) -> bool:
    """They differ in few words, or one is all but contained in the other."""
    shared = LCSseq.similarity(first, second)
    return 2 * shared >= NEAR_COPY * len(first + second) or shared >= 0.9 * min(len(first), len(second))


def _runs(wording: str) -> set[str]:
    return {wording[i : i + PROMPT_RUN] for i in range(len(wording) - PROMPT_RUN + 1)}


def _quotes_prompt(table: pd.DataFrame) -> np.ndarray:
    """Whether half of each sentence is pieces of the prompt. Pieces of two words survive small changes."""
    quotes = np.zeros(len(table), bool)
    for _, topic in table.groupby("topic"):
        runs = Counter(
            run for _, own in topic.groupby("document").wording for run in set().union(*map(_runs, own))
        )
        least = max(PROMPT_DOCUMENTS, PROMPT_SHARE * topic.document.nunique())
        quoting = [wording for wording in topic.wording if any(runs[run] >= least for run in _runs(wording))]
        # Few quote the whole prompt, so its other pieces are those that keep those runs company.
        company = Counter(piece for wording in quoting for piece in set(pairwise(wording)))
        least = max(PROMPT_DOCUMENTS, PROMPT_SHARE * len(quoting))
        pieces = {piece for piece, times in company.items() if times >= least}
        for row, wording in topic.wording.items():
            covered = {i + k for i, piece in enumerate(pairwise(wording)) if piece in pieces for k in (0, 1)}
            quotes[row] = len(covered) >= max(PROMPT_RUN, len(wording) / 2)
    return quotes
