"""What tops any ranking by similarity without being a paraphrase: copies, the prompt, references."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
from rapidfuzz.distance import Indel, LCSseq
from rapidfuzz.process import cdist
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from paraphrase_lab.extraction.candidates import Candidates, Ranking
from paraphrase_lab.extraction.similarity import Encoded
from paraphrase_lab.text.words import normalise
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

_REFERENCES = re.compile(
    r"[\W\d]{0,6}(references?|reference list|bibliography|(works?|literature|sources) cited"
    r"|参考文献|引用文献)\W*(:|$)",
    re.IGNORECASE,
)
_APPENDIX = re.compile(r"\W{0,4}(appendi|付録)", re.IGNORECASE)
_YEAR = r"\((?:(?:1[5-9]|20)\d\d[a-z]?|n\.d\.)(?:, [\w ]{1,20})?\)"
_NUMBER = r"(?:\[\d{1,3}\] ?|\d{1,3}\. )"
_AUTHORS = re.compile(
    rf"{_NUMBER}?(?:[A-Z][\w'’ -]{{1,30}}, [A-Z]\..{{0,200}})?{_YEAR}\."  # Morgan, T. (2019).
    rf"|{_NUMBER}[A-Z][\w'’-]+ [A-Z]{{1,2}}(?:, .{{1,200}} (?:[A-Z]{{1,2}}|al))?\."  # 1. Morgan T, Lee K.
)
_SOURCE = re.compile(
    r"\d ?\(\d{1,3}\)[,:] ?(?:pp\. ?)?\d+[-–]\d+\.?(?:$| http| doi)"  # 12(3), 45-67.
    r"|, pp\. ?\d+[-–]\d+(?:, \d{4})?\.?$"
    r"|^(?:Retrieved|Accessed|Available)\b.{0,60}(?:https?://|www\.)"
    rf"|^{_NUMBER}?[A-Z][\w'’-]+, [A-Z]\.[^()]{{0,200}}{_YEAR}[.,]? ['\"‘“A-Z]"  # Morgan, T. (2019) 'Dress
    r"|^\[\d{1,3}\] ?[A-Z]\. "  # [1] T. Morgan
)


def filtered_pairs(
    candidates: Candidates,
    encoded: Encoded,
    top: int | None,
    *,
    language: str = "en",
    least_content: int = 0,
    floor: float = -np.inf,
) -> tuple[Ranking, dict[str, int]]:
    """Return the best `top` pairs that reach `floor` and pass every filter, and what each filter left out.

    A sentence with fewer than `least_content` words about the subject is a formula: "I have two reasons."
    """
    table = candidates.sentences
    sentences = [words(text, language=language) for text in table.text]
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
    rows = table.index.to_numpy()
    wordings = table.wording.tolist()
    encoded = encoded[rows]
    a, b, scores = Candidates(table).best(lambda i, j: encoded[i].against(encoded[j]), DEPTH)

    uses = np.zeros(len(table), int)
    listed: dict[frozenset[str], int] = {}
    for rank, (i, j) in enumerate(zip(a, b, strict=True)):
        if len(listed) == top or scores[rank] < floor:
            break
        first, second = wordings[i], wordings[j]
        if first == second:
            continue  # It is counted among the copies.
        if _is_near_copy(first, second):
            left_out["near-copies"] += 1
        elif max(uses[i], uses[j]) >= MOST_PAIRS or frozenset((first, second)) in listed:
            left_out["repeats"] += 1
        else:
            listed[frozenset((first, second))] = rank
            alike = cdist([first, second], wordings, scorer=Indel.normalized_similarity, dtype=np.float64)
            uses[alike.max(axis=0) >= NEAR_COPY] += 1
    kept = list(listed.values())
    return (rows[a[kept]], rows[b[kept]], scores[kept]), left_out


def in_reference_list(sentences: pd.DataFrame) -> np.ndarray:
    """Return which sentences belong to a reference list. Each document's rows must be in order.

    A list runs from its heading to the end, or to an appendix. Other entries are told by their form.
    """
    listed = np.zeros(len(sentences), bool)
    all_texts = sentences.text.to_numpy(object)
    for rows in sentences.groupby("document").indices.values():
        texts = [normalise(text) for text in all_texts[rows]]
        headings = [i for i, text in enumerate(texts) if _REFERENCES.match(text)]
        if headings:
            start = headings[-1]  # An earlier one is in the table of contents.
            appendices = [i for i in range(start, len(texts)) if _APPENDIX.match(texts[i])]
            listed[rows[start : min(appendices, default=len(texts))]] = True
        for i, text in enumerate(texts):
            if _AUTHORS.fullmatch(text):
                listed[rows[i : i + 2]] = True  # The splitter makes the title a sentence of its own.
            elif _SOURCE.search(text):
                listed[rows[i]] = True
    return listed


def content_words(sentence: list[str]) -> list[str]:
    """Return the words that are neither English stop words nor an essay's signposts, such as "firstly"."""
    return [word for word in sentence if word.split("'")[0] not in _EMPTY_WORDS and not word.endswith("n't")]


def _wordings(sentences: list[list[str]]) -> list[str]:
    """Return each sentence as one character a word, ignoring articles, endings and most misspellings."""
    letters: dict[str, str] = {}

    def letter(word: str) -> str:
        stem = word.removesuffix("s")[:4] if len(word) > 3 else word
        return "" if word in ("a", "an", "the") else letters.setdefault(stem, chr(len(letters)))

    return ["".join(map(letter, sentence)) for sentence in sentences]


def _is_near_copy(first: str, second: str) -> bool:
    """Return whether four words in five are shared, in order, or nine in ten of the shorter wording's."""
    shared = LCSseq.similarity(first, second)
    return 2 * shared >= NEAR_COPY * len(first + second) or shared >= 0.9 * min(len(first), len(second))


def _runs(wording: str) -> set[str]:
    return {wording[i : i + PROMPT_RUN] for i in range(len(wording) - PROMPT_RUN + 1)}


def _quotes_prompt(table: pd.DataFrame) -> np.ndarray:
    """Return whether half of each sentence is word pairs from the prompt, which survive small changes."""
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
