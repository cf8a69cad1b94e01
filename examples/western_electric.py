"""How long does a control chart run before a false alarm, under the four Western Electric rules?

The state is simply the zones of the last seven points. kstep finds out which of them matter.
"""

from statistics import NormalDist

import kstep

# A point's zone is 1, 2 or 3 if it lies within that many standard deviations above the centre line
# (and no fewer), or -1, -2 or -3 below it.
CDF = NormalDist().cdf
ZONES = {side * zone: CDF(zone) - CDF(zone - 1) for side in (1, -1) for zone in (1, 2, 3)}
BEYOND_THREE_SIGMA = 2 * CDF(-3)

History = tuple[int, ...]


def alarm(points: History) -> bool:
    """Rules 2 to 4. Rule 1 is a single point beyond three sigma."""
    for side in (1, -1):
        zones = [side * zone for zone in points]
        if (
            sum(zone > 2 for zone in zones[-3:]) >= 2  # two of three beyond two sigma
            or sum(zone > 1 for zone in zones[-5:]) >= 4  # four of five beyond one sigma
            or sum(zone > 0 for zone in zones[-8:]) >= 8  # eight in a row on one side
        ):
            return True
    return False


def next_point(history: History) -> list[tuple[object, float]]:
    moves: list[tuple[object, float]] = [(kstep.LOST, BEYOND_THREE_SIGMA)]
    for zone, chance in ZONES.items():
        points = (*history, zone)
        moves.append((kstep.LOST if alarm(points) else points[-7:], chance))
    return moves


def main() -> None:
    chart = kstep.Chain.from_rule((), next_point)
    print(f"states: {len(chart.states)}")
    print(f"classes: {len(chart.lump())}")
    print(f"mean run length: {chart.lifetime():.5f}")
    print(chart.lifetime(stat=["q0.05", "median", "q0.95"]))


if __name__ == "__main__":
    main()
