"""Shapiro and Wilk's test, against R's shapiro.test."""

import numpy as np
import pytest

from tests.programs import run_r
from xlreg.tools.checks.residual_tests import shapiro_wilk_w


def test_w_and_its_p_value_match_r_at_every_size_that_has_its_own_formula():
    random = np.random.default_rng(0)
    sizes = (3, 4, 5, 6, 11, 12, 50, 5_000)
    samples = [draw(size=size) for size in sizes for draw in (random.normal, random.exponential)]
    expected = run_r(
        "lapply(samples, function(x) with(shapiro.test(x), unname(c(statistic, p.value))))",
        samples=[sample.tolist() for sample in samples],
    )
    for sample, figures in zip(samples, expected, strict=True):
        assert shapiro_wilk_w(sample) == pytest.approx(figures, rel=1e-8)
