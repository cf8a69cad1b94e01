"""The questions, which boards and chains share."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, overload

from ._description import Description
from ._export import Exported
from ._options import Options, StudyOptions
from ._pickles import Pickled
from ._results import Guess, Lumping, Recurrence
from ._table import Table

if TYPE_CHECKING:
    from typing_extensions import Unpack

# A state, text, a collection, a mask, a predicate or weights; and any hashable value can be a state.
Set: TypeAlias = Any
Steps: TypeAlias = int | float | str | Iterable[int]
Number: TypeAlias = float | Fraction | str
Times: TypeAlias = Number | Iterable[Number]
# A Real, an int, a Fraction, inf or a Table, as the options decide. A union would have every caller
# test for cases that the call rules out.
Answer: TypeAlias = Any


class Model(Exported, Pickled):
    """What a `Board` and a `Chain` share: the questions.

    `start`, `to`, `lost` and `given` are sets: a state, a list of states, a label or other text of the
    command line ("all", "0..4,7", "{row > column}", "@mask.tif"), a boolean mask, or a function that says
    whether a state belongs. A start is uniform over its set, or a dict of weights, which `cohort=True`
    takes for head counts. With `each=True` there is one answer for each state of the start, which then
    defaults to all. With `returning=True`, standing in `to` or `lost` at step 0 does not count. `steps`
    is a number, or a range or a list, which gives a `Table`. A chain of rates takes `time` in its place,
    and its lifetimes, passages and visits are times. `Options` lists the keywords that every question takes,
    and `StudyOptions` those for draws and derivatives. `steps=math.inf` lifts the horizon of a model.

    >>> isinstance(kstep.Board(8), kstep.Model)
    True
    """

    def survive(
        self,
        *,
        steps: Steps | None = None,
        time: Times | None = None,
        start: Set = None,
        lost: Set = None,
        each: bool = False,
        hazard: bool = False,
        returning: bool = False,
        cohort: bool = False,
        **options: Unpack[StudyOptions],
    ) -> Answer:
        """The chance of not being lost at any step up to the last.

        On a chain, `lost` defaults to the absorbing states. `hazard=True` adds a column: the chance
        of being lost at that step, given alive before it; or the rate of loss at that time.

        >>> kstep.Board(3).survive(start=(0, 0), steps=2)
        0.0625
        """
        return self._ask(
            "survive",
            options,
            steps=steps,
            time=time,
            start=start,
            lost=lost,
            each=each,
            hazard=hazard,
            returning=returning,
            cohort=cohort,
        )

    def at(
        self,
        *,
        steps: Steps | None = None,
        time: Times | None = None,
        start: Set = None,
        to: Set = None,
        lost: Set = None,
        each: bool = False,
        returning: bool = False,
        cohort: bool = False,
        first: bool = False,
        mean: str | None = None,
        **options: Unpack[StudyOptions],
    ) -> Answer:
        """The chance of standing in `to` at the last step; without `to`, a table over the states.

        Lost walkers are left out, and nothing is renormalised. `first=True` takes only the walks that
        enter `to` for the first time then. `mean` asks for the expected value of a formula of the state.

        >>> kstep.Board(line="Z").at(start=0, to=0, steps=4, exact=True)
        Fraction(3, 8)
        """
        return self._ask(
            "at",
            options,
            steps=steps,
            time=time,
            start=start,
            to=to,
            lost=lost,
            each=each,
            returning=returning,
            cohort=cohort,
            first=first,
            mean=mean,
        )

    def count(
        self,
        *,
        steps: Steps | None = None,
        start: Set = None,
        to: Set = None,
        lost: Set = None,
        each: bool = False,
        returning: bool = False,
        cohort: bool = False,
        first: bool = False,
        within: bool = False,
        each_target: bool = False,
        **options: Unpack[Options],
    ) -> Answer:
        """The number of walks that are never lost, and end in `to` if that is given.

        Without `steps` they are of any length, and with `within=True` of at most so many. `first=True` takes
        only those that enter `to` for the first time at their end. `each_target=True` gives a table by state.

        >>> kstep.Board((3, 4), piece="rook").count(start=(0, 1), to=(1, 2), steps=3)
        9
        """
        return self._ask(
            "count",
            options,
            steps=steps,
            start=start,
            to=to,
            lost=lost,
            each=each,
            returning=returning,
            cohort=cohort,
            first=first,
            within=within,
            each_target=each_target,
        )

    def reach(
        self,
        *,
        to: Set = None,
        steps: Steps | None = None,
        time: Times | None = None,
        start: Set = None,
        lost: Set = None,
        each: bool = False,
        returning: bool = False,
        cohort: bool = False,
        each_target: bool = False,
        **options: Unpack[StudyOptions],
    ) -> Answer:
        """The chance of entering `to` before being lost: within the steps, or ever.

        `each_target=True` gives a table, with the chance of entering each state.

        >>> kstep.Board(line=11).reach(start=3, to=10, lost=0, exact=True)
        Fraction(3, 10)
        """
        return self._ask(
            "reach",
            options,
            steps=steps,
            time=time,
            start=start,
            to=to,
            lost=lost,
            each=each,
            returning=returning,
            cohort=cohort,
            each_target=each_target,
        )

    def fate(
        self,
        *,
        steps: Steps | None = None,
        time: Times | None = None,
        start: Set = None,
        lost: Set = None,
        each: bool = False,
        returning: bool = False,
        cohort: bool = False,
        **options: Unpack[StudyOptions],
    ) -> Table:
        """How walks have ended, within the steps or in the end.

        There is a row for each lost state, for "off-board" or "leak" where that can happen, and for
        "alive".

        >>> kstep.Board(3).fate(start=(0, 0), steps=1).to_dict()
        {'off-board': 0.75, 'alive': 0.25}
        """
        table: Table = self._ask(
            "fate",
            options,
            steps=steps,
            time=time,
            start=start,
            lost=lost,
            each=each,
            returning=returning,
            cohort=cohort,
        )
        return table

    def lifetime(
        self,
        *,
        start: Set = None,
        lost: Set = None,
        each: bool = False,
        stat: str | Iterable[str] | None = None,
        given: Set = None,
        returning: bool = False,
        cohort: bool = False,
        **options: Unpack[StudyOptions],
    ) -> Answer:
        """The mean number of steps up to and including the one that loses the walker.

        It is `math.inf` if the walker may never be lost. `stat` asks for a table of "mean", "sd",
        "variance", "median" or quantiles such as "q0.95". `given` conditions on being lost in a set.

        >>> chain = kstep.Chain({"ok": {"ok": 0.9, "failed": 0.1}})
        >>> chain.lifetime(start="ok", stat=["mean", "median"], exact=True).to_dict()
        {'mean': Fraction(10, 1), 'median': 7}
        """
        return self._ask(
            "lifetime",
            options,
            start=start,
            lost=lost,
            each=each,
            stat=stat,
            given=given,
            returning=returning,
            cohort=cohort,
        )

    def reward(
        self,
        *,
        reward: Any = None,
        reward_sheet: str | None = None,
        steps: Steps | None = None,
        time: Times | None = None,
        start: Set = None,
        lost: Set = None,
        each: bool = False,
        discount_rate: Number | Mapping[str, Number] | None = None,
        timing: Literal["start", "end", "half", "life-table"] | None = None,
        weights: Iterable[Number] | None = None,
        returning: bool = False,
        cohort: bool = False,
        **options: Unpack[StudyOptions],
    ) -> Answer:
        """The expected total reward, over the steps or for ever.

        `reward` is a dict or Series by state, an array with a value for each state, a function of the
        state, the name of one of the model's rewards, or a table (a DataFrame or a file) with a column
        for each kind of reward; `reward_sheet` picks a workbook's sheet. A list of those adds them up, and
        by default it is all of the model's. The term of step t is divided by (1 + discount_rate)**t, and a
        dict gives each kind its own rate. `timing` counts steps 0 to K-1 ("start"), 1 to K ("end"), the mean
        of both ("half"), or steps 0 to K-1 on the mean of two distributions ("life-table"); `weights` gives
        each of the steps 0 to K its own weight. On a chain of rates, a state's reward is for each unit of
        time.

        >>> chain = kstep.Chain({"paying": {"paying": 0.9, "gone": 0.1}})
        >>> chain.reward(start="paying", reward={"paying": 30}, discount_rate="8%", exact=True)
        Fraction(180, 1)
        """
        return self._ask(
            "reward",
            options,
            steps=steps,
            time=time,
            start=start,
            lost=lost,
            each=each,
            reward=reward,
            reward_sheet=reward_sheet,
            discount_rate=discount_rate,
            timing=timing,
            weights=weights,
            returning=returning,
            cohort=cohort,
        )

    def longrun(
        self,
        *,
        start: Set = None,
        to: Set = None,
        lost: Set = None,
        each: bool = False,
        returning: bool = False,
        cohort: bool = False,
        **options: Unpack[StudyOptions],
    ) -> Answer:
        """The long-run share of time in `to`; without `to`, a table over the states.

        >>> kstep.Chain([[0.9, 0.1], [0.3, 0.7]]).longrun(start=0, exact=True).to_dict()
        {0: Fraction(3, 4), 1: Fraction(1, 4)}
        """
        return self._ask(
            "longrun", options, start=start, to=to, lost=lost, each=each, returning=returning, cohort=cohort
        )

    def passage(
        self,
        *,
        start: Set = None,
        to: Set = None,
        lost: Set = None,
        each: bool = False,
        cohort: bool = False,
        **options: Unpack[StudyOptions],
    ) -> Answer:
        """The mean number of steps, at least one, until the walker is in `to`; `math.inf` if it may never.

        Without `to` it is a table over the states, and with `each=True` too, the whole matrix.

        >>> kstep.Board(8, edge="legal").passage(start=(0, 0), to=(0, 0), exact=True)
        Fraction(168, 1)
        """
        return self._ask("passage", options, start=start, to=to, lost=lost, each=each, cohort=cohort)

    def visits(
        self,
        *,
        steps: Steps | None = None,
        time: Times | None = None,
        start: Set = None,
        to: Set = None,
        lost: Set = None,
        each: bool = False,
        returning: bool = False,
        cohort: bool = False,
        **options: Unpack[StudyOptions],
    ) -> Answer:
        """The expected number of the steps 0 to K-1, or of all steps, spent alive in `to` or in each state.

        On a chain, `lost` defaults to the absorbing states, and the rows sum to the lifetime.

        >>> kstep.Chain({"new": {"old": 1}, "old": {"old": 0.9, "gone": 0.1}}).visits(start="new").to_dict()
        {'new': 1, 'old': 10}
        """
        return self._ask(
            "visits",
            options,
            steps=steps,
            time=time,
            start=start,
            to=to,
            lost=lost,
            each=each,
            returning=returning,
            cohort=cohort,
        )

    def growth(
        self,
        *,
        start: Set = None,
        lost: Set = None,
        count: bool = False,
        shape: bool = False,
        **options: Unpack[StudyOptions],
    ) -> Answer:
        """The limit of the Kth root of `survive`, or with `count=True` of `count`.

        Without `start` the walker starts everywhere. `shape=True` gives the limiting distribution of the
        living.

        >>> kstep.Chain([[1, 1], [1, 0]]).growth(count=True, digits=20)
        1.6180339887498948482
        """
        return self._ask("growth", options, start=start, lost=lost, count=count, shape=shape)

    def sample(
        self,
        *,
        steps: Steps | None = None,
        time: Times | None = None,
        start: Set = None,
        to: Set = None,
        lost: Set = None,
        walks: int | None = None,
        seed: int | None = None,
        alive: bool = False,
        **options: Unpack[Options],
    ) -> Table:
        """Random walks, as a table of walk, step and state. `walks` is 1 by default, and `seed` 0.

        `alive=True` draws only among the walks that survive, and `to` among those that end there. A chain
        of rates gives walk, time and state, with a row for each jump.

        >>> kstep.Board(line=4).sample(start=0, to=3, steps=3, walks=2).to_numpy()
        array([[0, 1, 2, 3],
               [0, 1, 2, 3]])
        """
        table: Table = self._ask(
            "sample",
            options,
            steps=steps,
            time=time,
            start=start,
            to=to,
            lost=lost,
            walks=walks,
            seed=seed,
            alive=alive,
        )
        return table

    def describe(
        self,
        *,
        start: Set = None,
        lost: Set = None,
        export: str | os.PathLike[str] | None = None,
        **options: Unpack[Options],
    ) -> Description:
        """What the model holds, and its communicating classes. `export` writes it as .csv, .mtx or .dot.

        >>> kstep.Board(3, edge="legal").describe().closed_classes
        2
        """
        found: Description = self._ask("describe", options, start=start, lost=lost, export=export)
        return found

    @overload
    def recurrence(
        self,
        *,
        start: Set = None,
        to: Set = None,
        lost: Set = None,
        returning: bool = False,
        guess: Literal[False] = False,
        **options: Unpack[Options],
    ) -> Recurrence: ...

    @overload
    def recurrence(
        self,
        *,
        start: Set = None,
        to: Set = None,
        lost: Set = None,
        returning: bool = False,
        guess: Literal[True],
        every: int | None = None,
        **options: Unpack[Options],
    ) -> Guess: ...

    def recurrence(
        self,
        *,
        start: Set = None,
        to: Set = None,
        lost: Set = None,
        returning: bool = False,
        guess: bool = False,
        every: int | None = None,
        **options: Unpack[Options],
    ) -> Answer:
        """The minimal linear recurrence and the generating function of `count`, as a sequence in k.

        `guess=True` gives a `Guess` with polynomial coefficients, on endless boards too. `every=N` takes
        every Nth term for it.

        >>> kstep.Chain([[1, 1], [1, 0]]).recurrence(start=0).coefficients
        [1, 1]
        """
        return self._ask(
            "recurrence",
            options,
            start=start,
            to=to,
            lost=lost,
            returning=returning,
            guess=guess,
            every=every,
        )

    def lump(
        self, *, to: Set = None, lost: Set = None, start: Set = None, **options: Unpack[Options]
    ) -> Lumping:
        """The coarsest classes of interchangeable states that keep `to` and the lost states apart.

        >>> len(kstep.Board(25).lump())
        91
        """
        found: Lumping = self._ask("lump", options, start=start, to=to, lost=lost)
        return found
