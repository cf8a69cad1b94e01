import math
import numbers
import operator
import statistics
from decimal import Context, Decimal, localcontext
from fractions import Fraction

import numpy as np
import pytest

import kstep
from kstep import Real

ARITHMETIC = [
    operator.add,
    operator.sub,
    operator.mul,
    operator.truediv,
    operator.pow,
    operator.floordiv,
    operator.mod,
]
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]
TINY, HUGE = Real("1.5e-900"), Real("-2.25e900")


@pytest.mark.parametrize("operation", ARITHMETIC + COMPARISONS)
@pytest.mark.parametrize(
    "other", [3, 0.75, 2.5, Fraction(1, 4), np.float64(1.25), np.int64(2), Real(0.5), math.inf]
)
def test_it_computes_as_a_float_does(operation, other):
    assert operation(Real(2.5), other) == pytest.approx(operation(2.5, float(other)), rel=1e-14)
    assert operation(other, Real(2.5)) == pytest.approx(operation(float(other), 2.5), rel=1e-14, nan_ok=True)


@pytest.mark.parametrize(
    "function", [int, round, math.floor, math.ceil, math.trunc, abs, bool, hash, operator.neg, math.exp]
)
@pytest.mark.parametrize("value", [0.0, 2.5, -3.75])
def test_it_converts_as_a_float_does(function, value):
    assert function(Real(value)) == function(value)


def test_libraries_take_it_for_a_number():
    p = kstep.knight_probability(3, 2, 0, 0)
    assert isinstance(p, numbers.Real)
    assert p == pytest.approx(0.0625) and np.isclose(p, 0.0625) and math.isclose(p, 0.0625)
    assert np.array([p, p]).dtype == float
    assert (np.arange(3) * p).tolist() == (p * np.arange(3)).tolist() == [0, 0.0625, 0.125]
    assert sum([p, p]) == 0.125 and statistics.fmean([p, p]) == 0.0625
    assert {0.0625: "found"}[p] == "found"


def test_it_keeps_its_range():
    assert repr(TINY * TINY) == "2.25e-1800"
    assert repr(np.float64(2) * TINY) == "3e-900"
    assert repr(TINY * 10**900) == "1.5"
    assert HUGE < -1e308 < 0 < TINY < 5e-324 < math.inf
    assert -math.inf < HUGE and TINY != 0 and Fraction(1, 10**900) < TINY and Decimal("1e-899") > TINY
    assert TINY.log10 == pytest.approx(math.log10(1.5) - 900)
    assert (math.ceil(TINY), round(TINY, 3), TINY * math.inf) == (1, 0, math.inf)
    power = Real(2) ** 5000
    assert power == 2**5000 and hash(power) == hash(2**5000) and int(power) == 2**5000


@pytest.mark.parametrize("base", ["1.5e-900", "0.999", "7", "3e4000"])
@pytest.mark.parametrize("power", [0.5, -0.001, 3, -7, 1234.25, 1e-30])
def test_a_power_is_within_its_stated_error(base, power):
    result = Real(base) ** power
    _, mantissa, exponent, _ = result._core.parts()
    with localcontext(Context(prec=60, Emax=10**9, Emin=-(10**9))):
        ratio = mantissa * Decimal(2) ** exponent / Decimal(base) ** Decimal(power)
        assert abs(ratio - 1) <= result.relative_error < 1e-11


def test_the_error_is_carried_along():
    p = kstep.Board(8).survive(start=(0, 0), steps=50)
    assert 0 < p.relative_error < (p * p).relative_error < (p - p * 0.999999).relative_error
    assert (p * p).plan is None and p.plan.method in str(p.plan)


def test_arithmetic_fails_as_a_float_does():
    for fault in (lambda: TINY / 0, lambda: 1 / Real(0), lambda: Real(0) ** -1):
        with pytest.raises(ZeroDivisionError):
            fault()
    with pytest.raises(TypeError):
        TINY + "1"
    with pytest.raises(OverflowError):
        TINY**1e35
    with pytest.raises(ValueError, match="whole powers"):
        HUGE**0.5


@pytest.mark.parametrize("value", [TINY, HUGE, Real("1e-310")])
def test_leaving_the_range_warns_at_the_caller(value):
    with pytest.warns(kstep.RangeWarning, match="beyond the range") as caught:
        assert float(value) == float(repr(value))
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    "spec", ["e", ".2E", "g", ".1g", "+.3", ">14.1e", "*^15.2e", "014.2e", "=+14.2e", "#.0e", "12"]
)
@pytest.mark.parametrize("digits", ["1.37", "-9.996"])
def test_wide_values_format_as_floats_do(spec, digits):
    expected = format(float(f"{digits}e-105"), spec).replace("-10", "-90")
    assert format(Real(f"{digits}e-905"), spec) == expected


def test_fixed_formats():
    assert f"{Real(0.0625):.1%} {Real(1234.5):,.2f} {Real(0.5)}" == "6.2% 1,234.50 0.5"
    assert f"{TINY:.3f} {TINY:6.0%} {TINY:f}" == "0.000     0% 0.000000"
    assert f"{HUGE:.0f}" == "-225" + "0" * 898
