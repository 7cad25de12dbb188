"""Part 1 beside its peers: alignment, decoding, and the whole job at the paper's size."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from accuracy import alignment_error_rate, read_hansards

from paraphrase_lab import Shortener, align, read_groups, tokenize
from paraphrase_lab.shortening.splits import shuffled, split_groups
from paraphrase_lab.smt.decoder import Options, Weights, best_path, total_score
from paraphrase_lab.smt.phrases import symmetric_alignment
from paraphrase_lab.smt.rendering import placed_words, render
from paraphrase_lab.smt.search import END, START, read_words

Sentences = list[list[str]]


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def eflomal_links(given: Sentences, generated: Sentences, samplers: int = 3) -> list[set[tuple[int, int]]]:
    """Three samplers are eflomal's default."""
    import eflomal

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "links"
        lines = ([" ".join(words) for words in side] for side in (given, generated))
        eflomal.Aligner(n_samplers=samplers).align(*lines, links_filename_fwd=str(path), quiet=True)
        rows = [[link.split("-") for link in line.split()] for line in path.read_text().splitlines()]
    return [{(int(i), int(j)) for i, j in row} for row in rows]


def alignment() -> dict[str, Any]:
    """100,000 English sentences of tatoeba and snow, generating their Japanese."""
    glossed = (
        pd.concat([read_groups("tatoeba"), read_groups("snow")]).drop_duplicates("text").set_index("text")
    )
    texts = shuffled(glossed.index[glossed["gloss"] != ""], 0, "benchmark")[:100_000]
    english = [tokenize(gloss.lower(), language="en") for gloss in glossed.loc[texts, "gloss"]]
    japanese = [tokenize(text) for text in texts]
    align(english[:10], japanese[:10])
    aligners = align, eflomal_links, partial(eflomal_links, samplers=1)
    rounds = [[timed(partial(f, english, japanese))[0] for f in aligners] for _ in range(3)]
    ours, peer, single = np.min(rounds, axis=0)
    words = [float(np.mean([len(sentence) for sentence in side])) for side in (english, japanese)]
    return {"pairs": len(texts), "words": words, "ours": ours, "peer": peer, "peer_one_sampler": single}


def alignment_accuracy() -> dict[str, float]:
    english, french, sure, possible = read_hansards()
    aligners = {"align": align, "symmetrised": symmetric_alignment, "eflomal": eflomal_links}
    aligners["eflomal_one_sampler"] = partial(eflomal_links, samplers=1)
    return {
        name: 100 * alignment_error_rate(f(english, french), sure, possible) for name, f in aligners.items()
    }


def nltk_decoder(options: Options, weights: Weights) -> tuple[Callable[[], list], Callable[[list], float]]:
    """NLTK's decoder over the same options and language model, and our model's score for its output.

    A source word is its position, since rules depend on context. An output phrase is its option's number.
    """
    from nltk.translate import PhraseTable, StackDecoder

    scores, ngrams = total_score(options.features, weights), options.language_model.ngrams
    table = PhraseTable()
    for option in range(len(options.outputs)):
        table.add(tuple(options.positions(option)), (option,), scores[option])  # type: ignore[index]
    tokens = [row[row >= 0] for row in options.moves.words]

    class Language:
        def probability(self, phrase: tuple[int, ...]) -> float:
            return 0.0

        def probability_change(self, context: Any, phrase: tuple[int, ...]) -> float:
            path = context.translation_so_far()
            state = read_words(ngrams, START, np.concatenate([tokens[0][:0], *(tokens[k] for k in path)]))[1]
            words = tokens[phrase[0]]
            if context.total_translated_words() + len(options.positions(phrase[0])) == len(options.source):
                words = np.append(words, END).astype(np.int32)
            return weights["language"] * read_words(ngrams, state, words)[0]

    decoder = StackDecoder(table, Language())
    decoder.distortion_factor, decoder.stack_size = 0.0, 20  # As near monotone as it goes, with our beam
    return lambda: decoder.translate(list(range(len(options.source)))), lambda path: total_score(
        options.parts(path), weights
    )


def afresh(shortener: Shortener) -> Shortener:
    """With a model that has prepared no sentence yet, or a repeat would be timed on remembered options."""
    return replace(shortener, model=copy(shortener.model))


def decoding() -> dict[str, Any]:
    """tatoeba's unseen sentences. The first hundred go from text to text through our decoder and NLTK's.

    NLTK has no rules, tagger or renderer, so it uses ours, and both times include them.
    """
    split = split_groups(read_groups("tatoeba"))
    sources = split.unseen["source"].tolist()
    phrase, model4 = (Shortener.train(split.training, method=method) for method in ("phrase", "ibm4"))
    whole = {
        s.method: min(timed(partial(afresh(s).shorten, sources))[0] for _ in range(3))
        for s in (phrase, model4)
    }
    weights, ours, peer, worse = phrase.weights_at(), 0.0, 0.0, 0

    def with_nltk(source: str) -> tuple[list[int], Callable[[list], float], str]:
        options = afresh(phrase).prepare(source).options
        translate, score = nltk_decoder(options, weights)
        path = translate()
        return path, score, render(source, options.source, placed_words(options, path), "ja")

    for source in sources[:100]:
        our_time, _ = timed(partial(afresh(phrase).shorten, [source]))
        peer_time, (peer_path, score, _) = timed(partial(with_nltk, source))
        our_path = best_path(phrase.prepare(source).options, weights)
        ours, peer = ours + our_time, peer + peer_time
        worse += peer_path == sorted(peer_path) and score(our_path) < score(peer_path) - 1e-9
    return {"sentences": len(sources), **whole, "ours": ours, "peer": peer, "worse": int(worse)}


def start_up() -> dict[str, float]:
    """From starting Python to a first shortened sentence: with nothing compiled, and then again."""
    code = (
        "import pandas; from paraphrase_lab import Shortener;"
        "groups = pandas.DataFrame({'group': 1, 'text': ['窓を開けてください。', '窓を開けて。']});"
        "Shortener.train(groups, method='ibm4').shorten(groups['text'])"
    )
    with tempfile.TemporaryDirectory() as empty:
        environment = os.environ | {"NUMBA_CACHE_DIR": empty}
        run = partial(subprocess.run, [sys.executable, "-c", code], env=environment, check=True)
        return {"cold": timed(run)[0], "warm": timed(run)[0]}


def generated_groups(groups: int, sentences: int) -> pd.DataFrame:
    """A generated workload, not language: phrasebook's seeds, reused with a made-up name in front of each."""
    seeds = [texts.tolist() for _, texts in read_groups("phrasebook").groupby("group")["text"]]
    kana, rows = "カキクケコサシスセソタチツテト", []
    for group in range(groups):
        name = "ヴ" + "".join(kana[int(digit)] for digit in f"{group:04}")
        variants = [name + joint + text for joint in ("、", "さん、") for text in seeds[group % len(seeds)]]
        rows += [(str(group), text) for text in variants[: -(-sentences // groups)]]
    return pd.DataFrame(rows[:sentences], columns=["group", "text"])


def whole_job(share: float) -> dict[str, float]:
    """From a CSV file to 1,000 shortened sentences, in its own process so that its memory can be read."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "groups.csv"
        workload = generated_groups(round(2700 * share), round(650_000 * share))
        workload.to_csv(path, index=False)
        seconds, done = timed(
            lambda: subprocess.run([sys.executable, __file__, path], capture_output=True, check=True)
        )
    return {"sentences": len(workload), "seconds": seconds, "gigabytes": int(done.stdout) * 1024 / 1e9}


if __name__ == "__main__":
    held = split_groups(read_groups(sys.argv[1]))
    Shortener.train(held.training, method="ibm4").shorten(held.unseen["source"])
    status = Path("/proc/self/status").read_text()
    print(status.split("VmHWM:")[1].split()[0])
