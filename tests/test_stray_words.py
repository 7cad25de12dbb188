import pandas as pd

from paraphrase_lab.shortening.stray_words import stray_words


def test_a_word_is_stray_only_if_no_member_of_its_own_group_has_it():
    groups = {"a": ["George was king.", "George ruled."], "b": ["The war ended."]}
    outputs = ["ended king!", "george Ruled", "ended."]
    assert stray_words(pd.DataFrame({"group": list("aab")}), outputs, groups, "en") == [["ended"], [], []]


def test_japanese_that_is_only_cut_differently_is_not_stray():
    groups = {"a": ["駅弁は車内で買えますか。"]}
    outputs = ["駅弁車内で買えますか。", "レモネードは買えますか。"]
    assert stray_words(pd.DataFrame({"group": ["a", "a"]}), outputs, groups) == [[], ["レモネード"]]
