"""How many known links `find_paraphrases` finds between versions of a text: python benchmarks/versions.py"""

import pandas as pd

import paraphrase_lab as lab
from paraphrase_lab.corpora.catalogue import fetch
from paraphrase_lab.extraction.candidates import PAIR, Candidates
from paraphrase_lab.extraction.gold import settled_pairs

ARTICLES, SENTENCES = 50, 30


def snow() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return documents of snow's originals and of their easy rewrites, and the links that differ."""
    rows = pd.read_excel(fetch("snow") / "SNOW_T23.xlsx", engine="calamine")
    rows = rows.sample(ARTICLES * SENTENCES, random_state=0, ignore_index=True)
    original, easy = rows.iloc[:, 0], rows.iloc[:, 1]
    places = pd.DataFrame({"topic": (rows.index // SENTENCES).astype(str), "n": rows.index % SENTENCES + 1})
    versions = [
        pd.DataFrame(
            {"topic": places.topic, "document": name + places.topic, "sentence": places.n, "text": text}
        )
        for name, text in (("easy ", easy), ("original ", original))
    ]
    links = versions[0].add_suffix("_a").join(versions[1].add_suffix("_b"))
    documents = lab.read_documents(pd.concat(versions, ignore_index=True), language="ja")
    return documents, links[original != easy]


def report(name: str, documents: pd.DataFrame, links: pd.DataFrame, **options: str) -> None:
    found = lab.find_paraphrases(documents, top=None, **options)

    def unordered(pairs: pd.DataFrame) -> set[frozenset]:
        return {frozenset([row[:2], row[2:]]) for row in pairs[PAIR].itertuples(index=False)}

    recall = len(unordered(found) & unordered(links)) / len(links)
    print(f"{name}: {recall:.0%} of {len(links):,} links, in {len(found):,} pairs listed")


if __name__ == "__main__":
    fables = lab.read_documents("aesop")
    labelled = settled_pairs(Candidates(fables), lab.read_labels("aesop", fables))
    report("aesop", fables, labelled[labelled.label != "unrelated"])
    report("aesop, one-to-one links", fables, labelled[labelled.label == "paraphrase"])
    articles, rewrites = snow()
    report("snow", articles, rewrites, language="ja")
    report("snow, with no topics", articles.assign(topic=""), rewrites, language="ja")
