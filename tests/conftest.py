import os

import matplotlib
import pytest
from hypothesis import settings

matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep memoised stages out of the user's cache, while still finding the corpora downloaded there."""
    os.environ["PARAPHRASE_LAB_MEMO"] = str(tmp_path_factory.mktemp("memo"))


@pytest.fixture(scope="session")
def public():
    """The folder of a public corpus. Tests never download: they skip where it is not at hand."""
    from paraphrase_lab.corpora.catalogue import fetch, is_at_hand

    def folder(name):
        if not is_at_hand(name):
            pytest.skip(f"{name} is not at hand; get it with `paraphrase-lab data {name}`")
        return fetch(name)

    return folder


@pytest.fixture(scope="session")
def small_groups():
    """Eight sentences from each of a third of phrasebook's seeds."""
    from paraphrase_lab import read_groups

    groups = read_groups("phrasebook").sort_values("text")
    groups = groups[groups["group"].isin(sorted(set(groups["group"]))[::3])]
    return groups.groupby("group").sample(8, random_state=0).reset_index(drop=True)
