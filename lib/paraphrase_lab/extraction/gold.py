"""The gold standard of a corpus: the rankings that `wang.sample_gold` takes, and one label for each pair."""

from numbers import Integral

import numpy as np
import pandas as pd

from paraphrase_lab import wang
from paraphrase_lab.errors import InputError, TooSmall, require_choice
from paraphrase_lab.extraction.candidates import PAIR, Candidates, require_columns
from paraphrase_lab.extraction.filters import filtered_pairs
from paraphrase_lab.extraction.similarity import MEASURES, encode
from paraphrase_lab.judging.store import one_spelling, without_overruled
from paraphrase_lab.judging.verdicts import settle
from paraphrase_lab.text.digest import pair_digest, sentence_digest

MAX_EACH = 366  # With the random ones, a sample of about 1,200 pairs


def draw_gold(
    documents: pd.DataFrame,
    *,
    seed: int = 0,
    each: int = wang.EACH,
    language: str = "en",
    without: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Return the pairs to label, with their texts, `origin` and `half`. No two have the same two sentences.

    A larger `each` only adds pairs. `seed` chooses the random ones, by digests of their texts, so that an
    added document displaces few of them. Pairs of the same `text_a` and `text_b` as in `without` are skipped.
    """
    if not isinstance(each, Integral) or not 1 <= each <= MAX_EACH:
        raise InputError(f"each is {each!r}; give a whole number from 1 to {MAX_EACH}.")
    candidates = Candidates(documents)
    if not len(candidates):
        raise TooSmall("There are no candidate pairs; give two documents of one topic, from different sides.")
    texts = candidates.sentences.text.tolist()

    skipped = set()
    if without is not None:
        skipped = set(map(_key, without.text_a.map(sentence_digest), without.text_b.map(sentence_digest)))

    ranked = {}
    # Deep enough for a system even if the others take all its best pairs.
    depth = len(wang.SYSTEMS) * MAX_EACH + wang.EACH + len(skipped)
    for system in wang.SYSTEMS:
        encoded = encode(texts, system, language=language)
        ranked[system], _ = filtered_pairs(candidates, encoded, depth, language=language)
    # The high bits of a product of two odd digests are as good as random.
    tickets = np.array([int(pair_digest(f"{seed}", text)[1:], 16) * 16 + 1 for text in texts], np.uint64)
    ranked["random"] = candidates.best(
        lambda a, b: np.outer(tickets[a], tickets[b]) / 2.0**64, 100 * wang.SIZE
    )

    digests = [sentence_digest(text) for text in texts]
    rankings: dict[str, list[str]] = {origin: [] for origin in ranked}
    rows_of_key: dict[str, tuple[int, int]] = {}
    for origin, (rows_a, rows_b, _) in ranked.items():
        for a, b in zip(rows_a, rows_b, strict=True):
            key = _key(digests[a], digests[b])
            if key not in skipped:
                rankings[origin].append(key)
                rows_of_key.setdefault(key, (a, b))

    drawn = _sample_to_depth(rankings, each)
    a, b = np.array([rows_of_key[key] for key in drawn.pop("pair")], int).reshape(-1, 2).T
    return candidates.describe(candidates.table(a, b).join(drawn))


def _sample_to_depth(rankings: dict[str, list[str]], each: int) -> pd.DataFrame:
    """Return the paper's sample, cut short or continued to `each` pairs a system.

    It continues a hundred at a time, so that a deeper sample leaves every pair in its half.
    """
    sample = wang.sample_gold(rankings)
    for depth in range(wang.EACH, each, wang.EACH):
        taken = set(sample.pair)
        rest = {system: [key for key in rankings[system] if key not in taken] for system in wang.SYSTEMS}
        more = wang.sample_gold(rest | {"random": []}, min(wang.EACH, MAX_EACH - depth))
        sample = pd.concat([sample, more], ignore_index=True)
    wanted = (sample.groupby("origin").cumcount() < each) | (sample.origin == "random")
    return sample[wanted].reset_index(drop=True)


def _key(first_digest: str, second_digest: str) -> str:
    return pair_digest(*sorted([first_digest, second_digest]))


def simulated_gold(pairs: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """Return a sample by the paper's recipe, with no filters, from pairs that have the systems' scores."""
    shuffled = pairs.iloc[random.permutation(len(pairs))]
    rankings = {system: np.argsort(-shuffled[system].to_numpy(), kind="stable") for system in wang.SYSTEMS}
    rankings["random"] = random.permutation(len(pairs))
    drawn = wang.sample_gold(rankings)
    return shuffled.iloc[drawn.pair].assign(origin=drawn.origin.to_numpy(), half=drawn.half.to_numpy())


def settled_pairs(candidates: Candidates, labels: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each pair, with the label that `settle` lets stand. Open ties drop out."""
    require_columns("labels", labels, [*PAIR, "label"], "get it from read_labels")
    for label in labels.label.unique():
        require_choice("A label", label, wang.LABELS)
    table = candidates.describe(labels if "judge" in labels else labels.assign(judge=""))
    table = one_spelling(table.assign(key=table.groupby(PAIR).ngroup()))
    stands = table.key.map(settle(table.assign(value=table.label)))
    agreeing = without_overruled(table[table.label == stands])
    first_of_each = agreeing.sort_values(["key", "judge"]).drop_duplicates("key")
    return first_of_each.drop(columns=["key", "judge"]).reset_index(drop=True)


def covers_whole_documents(documents: pd.DataFrame, pairs: pd.DataFrame) -> bool:
    """Return whether the labels are no sample, but cover the pairs of documents that they touch.

    Nine tenths of those documents' sentence pairs will do, since judges leave a few open.
    """
    lengths = documents.document.value_counts()
    distinct = pairs.drop_duplicates(PAIR)
    touched = distinct.drop_duplicates(["document_a", "document_b"])
    possible = (touched.document_a.map(lengths) * touched.document_b.map(lengths)).sum()
    return bool(len(distinct) and len(distinct) >= 0.9 * possible)


def with_similarities(documents: pd.DataFrame, pairs: pd.DataFrame, *, language: str = "en") -> pd.DataFrame:
    """Return the pairs with a column for each of `MEASURES`."""
    candidates = Candidates(documents)
    a, b = candidates.locate(pairs)
    texts = candidates.sentences.text
    return pairs.assign(**{name: encode(texts, name, language=language).paired(a, b) for name in MEASURES})
