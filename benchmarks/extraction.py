"""Part 2's speed beside its peers, and its memory at 100 million pairs. Each function returns a plain dict.

The sentences are real, from `argrewrite` where it is at hand and from `essays` otherwise, repeated to size.
`clock` is the wall clock; pass `time.process_time` on a busy machine.
"""

import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from paraphrase_lab import Extractor, StructureModel, read_documents, read_labels, similarity
from paraphrase_lab.corpora.catalogue import is_at_hand
from paraphrase_lab.extraction.candidates import Candidates
from paraphrase_lab.extraction.mining import find_paraphrases
from paraphrase_lab.text.wordnet import CUT, wordnet
from paraphrase_lab.wang import words

WANG = (1959, 2345)
WORDNET = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))  # WordNet's own variable; Debian's folder
Clock = Callable[[], float]


@cache
def _source() -> tuple[str, list[list[str]]]:
    name = "argrewrite" if is_at_hand("argrewrite") else "essays"
    return name, [list(rows.text) for _, rows in read_documents(name).groupby("document")]


def workload(sizes: tuple[int, int] = WANG) -> pd.DataFrame:
    """Two sides with these numbers of sentences. They share no document."""
    rows = []
    for side, size in enumerate(sizes):
        documents, number = _source()[1][side::2], 0
        while size:
            texts = documents[number % len(documents)][:size]
            name = f"{side}/{number:05}"
            rows += [("", str(side), name, i, text, i / len(texts)) for i, text in enumerate(texts, 1)]
            size, number = size - len(texts), number + 1
    return pd.DataFrame(rows, columns=["topic", "side", "document", "sentence", "text", "position"])


def _sides(sizes: tuple[int, int]) -> tuple[list[str], list[str]]:
    a, b = (list(rows.text) for _, rows in workload(sizes).groupby("side"))
    return a, b


def _best(work: Callable[[], object], clock: Clock, repeats: int = 3) -> float:
    seconds = []
    for _ in range(repeats):
        start = clock()
        work()
        seconds.append(clock() - start)
    return min(seconds)


def _result(peer: str, sizes: tuple[int, int], ours: float, theirs: float) -> dict[str, Any]:
    times = {"seconds": ours, "peer_seconds": theirs, "speedup": theirs / ours}
    return {"corpus": _source()[0], "pairs": math.prod(sizes), "peer": peer, **times}


def _some_pairs(a: list[str], b: list[str], count: int) -> list[tuple[int, int]]:
    return [(i, j) for i, j in np.random.default_rng(0).integers([len(a), len(b)], size=(count, 2))]


def bleu(sizes: tuple[int, int] = WANG, clock: Clock = time.perf_counter) -> dict[str, Any]:
    from sacrebleu import BLEU

    a, b = _sides(sizes)
    scorer, some = BLEU(effective_order=True), _some_pairs(a, b, 3000)
    theirs = _best(lambda: [scorer.sentence_score(a[i], [b[j]]) for i, j in some], clock)
    ours = _best(lambda: similarity(a, b, measure="bleu"), clock)
    return _result("sacrebleu, extrapolated", sizes, ours, theirs * len(a) * len(b) / len(some))


def nltk_word_similarity(folder: Path) -> Callable[[str, str], float]:
    """NLTK's score for the senses that we choose. `folder` is an empty one, for a copy of WordNet."""
    import nltk
    from nltk.corpus.reader.wordnet import WordNetCorpusReader

    class Reader(WordNetCorpusReader):
        def map_wn(self, version: str = "wordnet") -> None:  # It would look for NLTK's own download.
            return None

    shutil.copytree(WORDNET, folder, dirs_exist_ok=True)
    # Debian leaves out this list of subject areas, which no similarity uses.
    (folder / "lexnames").write_text("".join(f"{n:02} area{n} 0\n" for n in range(45)), encoding="utf-8")
    nltk.data.path.append(str(folder))
    reader = Reader(str(folder), None)
    counts: dict[str, Any] = {"n": defaultdict(float), "v": defaultdict(float)}
    for key, offset, _, tags in map(str.split, (folder / "index.sense").read_text("utf-8").splitlines()):
        if (part := {"1": "n", "2": "v"}.get(key.split("%")[1][0])) and int(tags):
            synset = reader.synset_from_pos_and_offset(part, int(offset))
            for above in {0} | {each.offset() for path in synset.hypernym_paths() for each in path}:
                counts[part][above] += int(tags)

    def senses(word: str, part: str) -> list[Any]:
        firsts = [reader.synsets(form, part)[0] for form in reader._morphy(word, part)]
        ours = {wordnet().names[sense] for sense in wordnet().senses(word, part)}
        return [each for each in firsts if each.lemma_names()[0].replace("_", " ") in ours]

    @cache
    def word_similarity(x: str, y: str) -> float:
        best = float(x == y)
        for part in "nv":
            for first, second in product(senses(x, part), senses(y, part)):
                # NLTK takes two untagged senses under an untagged ancestor for synonyms.
                if first == second or (counts[part][first.offset()] and counts[part][second.offset()]):
                    best = max(best, min(1.0, first.jcn_similarity(second, counts)))
        return best if best >= CUT else 0.0

    return word_similarity


def matrix_jcn(sizes: tuple[int, int] = WANG, clock: Clock = time.perf_counter) -> dict[str, Any]:
    if not (WORDNET / "index.sense").is_file():
        return {"skipped": "NLTK needs WordNet 3.0; install wordnet-base and wordnet-sense-index."}
    a, b = _sides(sizes)
    some = _some_pairs(a, b, 300)

    def by_library() -> np.ndarray:
        wordnet.cache_clear()
        return similarity(a, b, measure="matrix_jcn")

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        word_similarity = nltk_word_similarity(Path(folder))

        def by_nltk(first: str, second: str) -> float:
            x, y = set(words(first)), set(words(second))
            return sum(word_similarity(v, w) for v in x for w in y) / math.sqrt(len(x) * len(y) or 1)

        expected = [by_nltk(a[i], b[j]) for i, j in some]  # This also warms the word cache.
        theirs = _best(lambda: [by_nltk(a[i], b[j]) for i, j in some], clock)
    difference = float(np.abs(by_library()[tuple(np.transpose(some))] - expected).max())
    ours, theirs = _best(by_library, clock), theirs * len(a) * len(b) / len(some)
    return _result("NLTK, warm, extrapolated", sizes, ours, theirs) | {"largest_difference": difference}


def _ds_extractor() -> Extractor:
    """TF-IDF with a curve of 78 samples, and a threshold that passes Wang's 1.1% of his number of pairs."""
    curve = StructureModel(np.random.default_rng(0).beta(1, 4, 78))
    scores = Extractor("tfidf", "density", 0.0, curve).extract(workload((400, 400))).score
    return Extractor("tfidf", "density", float(scores.quantile(1 - 51_680 / math.prod(WANG))), curve)


def tfidf_with_ds(sizes: tuple[int, int] = WANG, clock: Clock = time.perf_counter) -> dict[str, Any]:
    from sklearn.feature_extraction.text import TfidfVectorizer

    (a, b), documents, extractor = _sides(sizes), workload(sizes), _ds_extractor()

    def by_scikit_learn() -> object:
        vectors = TfidfVectorizer().fit_transform(a + b)
        return vectors[: len(a)] @ vectors[len(a) :].T

    ours, theirs = _best(lambda: extractor.extract(documents), clock, 5), _best(by_scikit_learn, clock, 5)
    extra = {"time_ratio": ours / theirs, "extracted": len(extractor.extract(documents))}
    return _result("scikit-learn, bare product", sizes, ours, theirs) | extra


def memory(sentences: int = 10_000) -> dict[str, Any]:
    """Extraction over sentences × sentences pairs."""
    return _alone("tfidf", sentences)


def many_essays(sizes: tuple[int, ...] = (400, 4000)) -> dict[str, Any]:
    """The combined model and `find_paraphrases` on the paper's number of essays, and on ten times as many."""
    return {job: [_alone(job, size) for size in sizes] for job in ("combined", "find_paraphrases")}


def _alone(job: str, size: int) -> dict[str, Any]:
    """In a process of its own, so that the peak is its own."""
    child = subprocess.run([sys.executable, __file__, job, str(size)], capture_output=True, check=True)
    return json.loads(child.stdout)


def _peak_bytes() -> int | None:
    status = Path("/proc/self/status")
    if status.is_file():  # On Linux, getrusage would include the parent's peak.
        return 1024 * int(status.read_text("utf-8").split("VmHWM:")[1].split()[0])
    if sys.platform == "darwin":
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return None


def _extract_at_size(sentences: int) -> dict[str, Any]:
    documents, extractor = workload((sentences, sentences)), _ds_extractor()
    start = time.perf_counter()
    extracted = len(extractor.extract(documents))
    seconds, peak = time.perf_counter() - start, _peak_bytes()
    return {"pairs": sentences**2, "extracted": extracted, "seconds": seconds, "peak_gb": peak and peak / 1e9}


def _essays(count: int) -> pd.DataFrame:
    """The bundled essays in turn. A repeat has a third of its words replaced, or it would count as a copy."""
    source, random, tables = read_documents("essays"), np.random.default_rng(0), []
    originals, vocabulary = [rows for _, rows in source.groupby("document")], " ".join(source.text).split()

    def reworded(text: str) -> str:
        return " ".join(
            vocabulary[random.integers(len(vocabulary))] if random.random() < 1 / 3 else word
            for word in text.split()
        )

    for number, which in enumerate(np.resize(random.permutation(len(originals)), count)):
        rows = originals[which].assign(document=f"{number:05}")
        tables.append(rows if number < len(originals) else rows.assign(text=rows.text.map(reworded)))
    return pd.concat(tables, ignore_index=True)


def _essays_at_size(job: str, count: int) -> dict[str, Any]:
    documents, start = _essays(count), time.perf_counter()
    if job == "combined":
        source = read_documents("essays")
        extractor = Extractor.train(source, read_labels("essays", source), measure="combined")
        found = extractor.extract(documents, top=5000)
    else:
        found = find_paraphrases(documents)
    seconds, peak = time.perf_counter() - start, _peak_bytes()
    sizes = {"essays": count, "pairs": len(Candidates(documents)), "extracted": len(found)}
    return sizes | {"seconds": seconds, "peak_gb": peak and peak / 1e9}


if __name__ == "__main__":
    if len(sys.argv) > 1:
        job, size = sys.argv[1], int(sys.argv[2])
        print(json.dumps(_extract_at_size(size) if job == "tfidf" else _essays_at_size(job, size)))
    else:
        for measure in (bleu, matrix_jcn, tfidf_with_ds, memory, many_essays):
            print(measure.__name__, json.dumps(measure()))
