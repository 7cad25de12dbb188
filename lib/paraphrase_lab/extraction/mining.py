"""Find paraphrases without labels, and group them into the points that recur."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from paraphrase_lab.errors import InputError
from paraphrase_lab.extraction.candidates import PAIR, Candidates, check_top, require_columns
from paraphrase_lab.extraction.filters import content_words, filtered_pairs, in_reference_list
from paraphrase_lab.extraction.similarity import Measure, encode, letter_tfidf
from paraphrase_lab.extraction.versions import are_versions, best_partners
from paraphrase_lab.text.words import normalise, require_language
from paraphrase_lab.wang import words

MAX_GROUPED = 5000  # Every pair is compared with every other.
# Each is the threshold with the best F1 on development labels, averaged over essays, argrewrite and aesop.
FLOORS = {
    "tfidf": 0.24,
    "bleu": 0.10,
    "matrix_jcn": 0.30,
    "matched_jcn": 0.40,
    "lexical": 0.25,
    "minilm": 0.55,
    "hybrid": 0.37,
}


def find_paraphrases(
    documents: pd.DataFrame,
    *,
    top: int | None = 200,
    measure: Measure = "lexical",
    parallel: bool | None = None,
    language: str = "en",
) -> pd.DataFrame:
    """Return candidate paraphrases, best first, in the columns of `Extractor.extract`. It needs no labels.

    `top` caps the list, and None lifts the cap. No entry of a reference list is listed.

    `parallel=True` is for versions of one text, such as a rewrite or two translations. Each sentence gets its
    best partner in each other document of its topic, where the choice is mutual and their words differ.

    `parallel=False` is for texts that were written independently, such as essays. The list stops at the
    measure's floor; your own function has none. It leaves out fragments, the quoted prompt, formulas, copies,
    near-copies and a sentence's fourth pair.

    With `parallel=None` the texts decide, or an error asks you to. `attrs["parallel"]` of the result says
    which it was, and `attrs["left_out"]` counts what was left out.
    """
    if top is not None:
        check_top(top)
    if not isinstance(parallel, bool | np.bool_ | None):
        raise InputError(f"parallel is {parallel!r}; give True for versions of one text, False, or None.")
    sentences = Candidates(documents).sentences
    require_language(sentences.text.tolist(), language)

    is_reference = in_reference_list(sentences)
    candidates = Candidates(sentences[~is_reference])
    texts = candidates.sentences.text
    encoded = encode(texts, measure, language=language)
    floor = -np.inf if callable(measure) else FLOORS[measure]
    if parallel is None:
        lexical = encoded if measure == "lexical" else encode(texts, "lexical", language=language)
        parallel = are_versions(candidates, lexical, FLOORS["lexical"], language)

    if parallel:
        a, b, scores = best_partners(candidates, encoded, floor)
        letters = np.array(
            ["".join(filter(str.isalnum, normalise(text).casefold())) for text in texts], object
        )
        is_copy = letters[a] == letters[b]
        share_nothing = (scores <= 0) & (not callable(measure))
        kept = np.flatnonzero(~is_copy & ~share_nothing)[:top]
        ranking = a[kept], b[kept], scores[kept]
        left_out = {"copies": int(is_copy.sum())}
    else:
        ranking, left_out = filtered_pairs(
            candidates, encoded, top, language=language, least_content=3, floor=floor
        )

    pairs = candidates.scored(ranking)
    pairs.attrs["parallel"] = bool(parallel)
    pairs.attrs["left_out"] = {"references": int(is_reference.sum()), **left_out}
    return pairs


def recurring_points(pairs: pd.DataFrame, *, likeness: float = 0.25, language: str = "en") -> pd.DataFrame:
    """Return a row for each `point` that recurs, with its count of `documents` and all its `wordings`.

    Pairs are clustered by average linkage while the cosine of their content words is at least `likeness`.
    A point is named by its most typical wording. Only the documents in `pairs` are counted.
    """
    require_columns("pairs", pairs, [*PAIR, "text_a", "text_b"], "get it from find_paraphrases")
    if len(pairs) > MAX_GROUPED:
        raise InputError(f"pairs has more than MAX_GROUPED ({MAX_GROUPED:,}) rows; give the best of them.")
    # Two rows for each pair, one for each of its sentences.
    ends = pd.DataFrame(
        {name: pairs[[f"{name}_a", f"{name}_b"]].to_numpy().ravel() for name in ("document", "text")}
    )
    require_language(ends.text.tolist(), language)
    vectors = letter_tfidf([content_words(words(text, language=language)) for text in ends.text]).left

    groups = np.zeros(len(pairs))
    if len(pairs) > 1:
        middles = (vectors[::2] + vectors[1::2]) / 2
        distances = 1 - squareform((middles @ middles.T).toarray(), checks=False).clip(max=1)
        groups = fcluster(linkage(distances, "average"), 1 - likeness, "distance")
    # A sentence stays with the group of its best pair.
    ends["group"] = pd.Series(groups.repeat(2)).groupby(ends.text).transform("first")

    points = []
    for _, group in ends.drop_duplicates().groupby("group"):
        own = vectors[group.index.to_numpy()]
        typicality = (own @ own.sum(axis=0)).round(9)
        wordings = group.text.iloc[np.argsort(-typicality, kind="stable")].unique()
        points.append((wordings[0], group.document.nunique(), list(wordings)))
    table = pd.DataFrame(points, columns=["point", "documents", "wordings"])
    recurring = table[table.documents > 1]
    return recurring.sort_values(["documents", "point"], ascending=[False, True], ignore_index=True)
