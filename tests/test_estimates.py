import numpy as np
import pytest

import paraphrase_lab as lab
from paraphrase_lab.estimates import p_text, p_value


@pytest.mark.parametrize(("units", "has_interval"), [(1, False), (9, False), (10, True)])
def test_an_interval_needs_ten_units(units, has_interval):
    rows = np.arange(90)
    resampled = lab.Bootstrap(rows % units).mean(rows)
    assert resampled[0] == 44.5
    assert np.isfinite(lab.estimate(resampled).low) == has_interval
    assert np.isfinite(p_value(resampled)) == has_interval


def test_a_share_of_none_or_all_gets_the_binomial_bound():
    draws = lab.Bootstrap(np.arange(200))
    bound = 0.025 ** (1 / 200)
    assert draws.share(np.ones(200, bool)) == pytest.approx((1, bound, 1))
    assert draws.share(np.zeros(200, bool)) == pytest.approx((0, 0, 1 - bound))
    assert draws.share(np.arange(200) < 50) == lab.estimate(draws.mean(np.arange(200) < 50))


def test_both_sides_are_resampled():
    first, second = np.divmod(np.arange(60 * 12), 12)
    values = second % 2  # It varies with the second document alone.
    one = lab.estimate(lab.Bootstrap(first).mean(values))
    both = lab.estimate(lab.Bootstrap(first, second_units=second + 100).mean(values))
    assert one == (0.5, 0.5, 0.5)
    assert both.value == 0.5
    assert both.high - both.low == pytest.approx(2 * 1.96 * 0.5 / np.sqrt(12), rel=0.15)
    assert np.isnan(lab.estimate(lab.Bootstrap(first, second_units=second % 3 + 100).mean(values)).low)


def test_a_p_value_at_the_floor_is_written_as_a_bound():
    draws = lab.Bootstrap(np.arange(50))
    assert p_text(p_value(draws.mean(np.arange(50) + 1))) == "< 0.002"
    assert p_text(p_value(draws.mean(np.zeros(50)))) == "1"
    assert p_text(0.034) == "0.034"


def test_rounding_never_writes_an_interval_without_width():
    assert f"{lab.Estimate(1, 0.996, 1):.0%}" == "100% (99.6% to 100.0%)"
    assert f"{lab.Estimate(0, 0, 0):+.1f}" == "+0.0"
