from IPython.core.formatters import DisplayFormatter

import paraphrase_lab as lab


def test_a_check_is_true_only_if_all_cases_pass_and_displays_nothing():
    cases = ((-1,), 1, "Drop the sign."), ((2,), 2, "Keep the size.")
    functions = abs, lambda x: -x, lambda x: ..., lambda x: 1 / 0
    verdicts = [lab.check(function, *cases) for function in functions]
    assert verdicts == [True, False, False, False]
    assert [DisplayFormatter().format(verdict) for verdict in verdicts] == [({}, {})] * 4
