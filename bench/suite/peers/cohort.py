"""bench/models/pumps.toml in NumPy, written out by hand with a vector of draws for each state."""

import itertools
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..measure import Measured, best_time

Array: TypeAlias = NDArray[np.float64]

# Whether the pumps are coated, and whether they are inspected.
SCENARIOS = {"plain": (0, 0), "coated": (1, 0), "inspected": (0, 1), "both": (1, 1)}
KINDS = ("cost", "output")
# So many draws are stepped at once, which keeps their vectors in the cache.
BLOCK = 12_500


class Summary(NamedTuple):
    mean: float
    sd: float
    lower: float
    upper: float


def _parameters(draws: int) -> Array:
    random = np.random.default_rng(0)
    return np.array(
        [
            *(random.beta(a, b, draws) for a, b in [(24, 176), (30, 120), (40, 60), (15, 85), (160, 40)]),
            *(random.lognormal(mean, sd, draws) for mean, sd in [(0.69, 0.1), (-0.36, 0.08)]),
            *(random.gamma(shape, scale, draws) for shape, scale in [(100, 3), (50, 50), (120, 50)]),
        ]
    )


def _totals(parameters: Array, coated: int, inspected: int, steps: int) -> Array:
    """The cost and the output of each draw."""
    wear, fault, repair, relapse, flow, strain, coating, upkeep, outage, rebuild = parameters
    onward = np.array([wear * coating if coated else wear, fault * (1 - 0.3 * inspected), repair, relapse])
    staying = 1 - onward
    shares, moved, kept = np.zeros((3, *onward.shape))
    shares[0] = 1
    # No reward changes with the step, so it is enough to add up the discounted time in each state.
    discounts = (1 / np.array([1.04, 1.02]))[:, None] ** np.arange(steps)
    spent = np.zeros((len(KINDS), *onward.shape))
    for step in range(steps):
        for total, discount in zip(spent, discounts[:, step], strict=True):
            total += np.multiply(shares, discount, out=kept)
        ageing = 0.002 + 0.04 * step / (step + 60)
        np.multiply(shares, onward, out=moved)
        np.subtract(staying, ageing, out=kept)
        np.subtract(staying[2], ageing * strain, out=kept[2])
        shares *= kept
        shares[1:] += moved[:3]
        shares[1] += moved[3]
    fee = 150 * coated + 220 * inspected
    sound, worn, faulty, rebuilt = spent[0]
    cost = fee * sound + (fee + upkeep) * (worn + rebuilt) + (outage + repair * rebuild) * faulty
    sound, worn, _, rebuilt = spent[1]
    return np.array([cost, sound + flow * worn + 0.95 * rebuilt])


def summaries(draws: int, steps: int) -> Measured[dict[tuple[str, str], Summary]]:
    """Drawing, stepping and summarising, for each scenario and kind."""

    def study() -> dict[tuple[str, str], Summary]:
        parameters = _parameters(draws)
        blocks = [parameters[:, first : first + BLOCK] for first in range(0, draws, BLOCK)]
        totals = np.concatenate(
            [np.hstack([_totals(block, *care, steps) for block in blocks]) for care in SCENARIOS.values()]
        )
        figures = [totals.mean(axis=1), totals.std(axis=1, ddof=1), *np.quantile(totals, [0.025, 0.975], 1)]
        rows = (Summary(*row) for row in np.transpose(figures).tolist())
        return dict(zip(itertools.product(SCENARIOS, KINDS), rows, strict=True))

    return best_time(study)
