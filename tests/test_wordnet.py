import pytest

from paraphrase_lab.text.wordnet import word_similarities


@pytest.mark.parametrize(
    "pair",
    "years/year men/man laws/law things/thing data/datum saw/see was/be does/do glasses/spectacles".split(),
)
def test_an_inflected_form_matches_its_base_and_keeps_its_own_sense(pair):
    assert word_similarities(pair.split("/"))[0, 1] == 1


@pytest.mark.parametrize(
    "pair",
    "does/doe was/wa has/ha he/helium in/inch us/america it/its boss/bos bed/be".split(),
)
def test_a_word_is_not_what_it_only_looks_like(pair):
    assert word_similarities(pair.split("/"))[0, 1] == 0
