"""Rewards in each of the forms that users give."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from . import _native
from ._errors import InputError
from ._exact import integer, is_a, path, text
from ._frames import cells_of, headings_of
from ._states import Item, Space


def _one_kind(amounts: Iterable[tuple[list[Item], str]]) -> dict[str, Any]:
    return {"reward_table": (["reward"], [(0, items, None, [amount]) for items, amount in amounts])}


def _from_frame(frame: Any, space: Space) -> dict[str, Any]:
    headings = headings_of(frame)
    words = {heading.lower() for heading in headings}
    has_ends = all(any(_native.find_column([one], end) == 0 for one in headings) for end in ("from", "to"))
    # Where the states are given, "initial" and "final" are kinds of reward.
    has_states = "state" in words or frame.index.dtype.kind not in "iu"
    on_moves = {"from", "to"} <= words or (has_ends and not has_states)
    wanted = ("step", "from", "to") if on_moves else ("step", "state")
    keys: dict[str, int | None] = dict.fromkeys(("state", "from", "to"))
    keys |= {key: _native.find_column(headings, key) for key in wanted}
    if words & ({"state"} if on_moves else {"from", "to"}):
        raise InputError("`reward`: a table has a column 'state', or the columns 'from' and 'to'")
    kinds = [at for at in range(frame.shape[1]) if at not in keys.values() and headings[at]]
    if not kinds:
        raise InputError("`reward`: the table has no column of amounts")

    def column(at: int | None, otherwise: Iterable[Any]) -> Iterable[Any]:
        return otherwise if at is None else frame.iloc[:, at].tolist()

    steps = column(keys["step"], [0] * len(frame))
    unheaded = headings.index("") if "" in headings else None
    sources = column(keys["state"], column(keys["from"], column(unheaded, frame.index)))
    targets = column(keys["to"], [None] * len(frame))
    amounts = zip(*(map(text, cells_of(frame.iloc[:, at])) for at in kinds), strict=True)
    lines = [
        (
            integer(step, "reward"),
            space.items(source, "reward"),
            None if keys["to"] is None else space.items(target, "reward"),
            list(row),
        )
        for step, source, target, row in zip(steps, sources, targets, amounts, strict=True)
    ]
    return {"reward_table": ([headings[at] for at in kinds], lines)}


def _means_file(spec: str) -> bool:
    return os.path.isfile(spec) or ("=" not in spec and any(mark in spec for mark in "./\\"))


def reward_option(reward: Any, space: Space, own_names: Sequence[str]) -> dict[str, Any]:
    """The plain option for a reward. `own_names` are those of the model's own rewards."""
    if isinstance(reward, str) and (reward in own_names or not _means_file(reward)):
        return {"reward": reward}
    if isinstance(reward, str | os.PathLike):
        return {"reward_file": path(reward, "reward")}
    if is_a(reward, "pandas", "DataFrame"):
        return _from_frame(reward, space)
    if isinstance(reward, Mapping) or is_a(reward, "pandas", "Series"):
        pairs = (
            reward.items() if isinstance(reward, Mapping) else zip(reward.index, reward.array, strict=True)
        )
        return _one_kind((space.items(key, "reward"), text(amount)) for key, amount in pairs)
    if callable(reward):
        return _one_kind(([space.at(index)], text(reward(state))) for state, index in space.every("reward"))
    import numpy as np

    array = np.asarray(reward)
    array = array.astype(int) if array.dtype == bool else array
    return _one_kind(([item], amount) for item, amount in space.amounts(array, "reward"))
