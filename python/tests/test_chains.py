"""Every way of giving a chain."""

import datetime
import io
from decimal import Decimal
from fractions import Fraction

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import kstep
from kstep import Chain, InputError

NAMES = ["free", "paid", "gone"]
MATRIX = [[0.5, 0.2, 0.3], [0.1, 0.85, 0.05], [0, 0, 1]]
FRAME = pd.DataFrame(MATRIX, index=NAMES, columns=NAMES)
EDGES = [
    (a, b, p) for a, row in zip(NAMES, MATRIX, strict=True) for b, p in zip(NAMES, row, strict=True) if p
]


def graph(kind, attribute):
    made = kind()
    made.add_weighted_edges_from(EDGES, weight=attribute)
    return made


FORMS = {
    "lists": lambda: Chain(MATRIX, states=NAMES),
    "array": lambda: Chain(np.array(MATRIX), states=np.array(NAMES)),
    "singles": lambda: Chain(np.array(MATRIX, dtype=np.float32), states=NAMES),
    "big-endian": lambda: Chain(np.array(MATRIX, dtype=">f8"), states=NAMES),
    "transposed": lambda: Chain(np.array(MATRIX).T, states=NAMES, transpose=True),
    "percent": lambda: Chain((np.array(MATRIX) * 100).round().astype(int), states=NAMES),
    "exact types": lambda: Chain(
        [["1/2", Fraction(1, 5), Decimal("0.3")], ["10%", 0.85, 0.05], [0, 0, True]], states=NAMES
    ),
    "csr": lambda: Chain(sparse.csr_array(MATRIX), states=NAMES),
    "csc matrix": lambda: Chain(sparse.csc_matrix(MATRIX), states=NAMES),
    "dok": lambda: Chain(sparse.dok_array(np.array(MATRIX)), states=NAMES),
    "coo transposed": lambda: Chain(sparse.coo_array(np.array(MATRIX).T), states=NAMES, transpose=True),
    "frame": lambda: Chain(FRAME),
    "frame, columns shuffled": lambda: Chain(FRAME[["gone", "free", "paid"]]),
    "frame, no absorbing row": lambda: Chain(FRAME.iloc[:2]),
    "frame, transposed": lambda: Chain(FRAME.iloc[:2].T, transpose=True),
    "frame, empty cells": lambda: Chain(FRAME.where(FRAME > 0)),
    "frame, nullable": lambda: Chain(FRAME.where(FRAME > 0).convert_dtypes()),
    "frame, names in a column": lambda: Chain(FRAME.reset_index()),
    "frame, no row names": lambda: Chain(FRAME.reset_index(drop=True)),
    "edge frame": lambda: Chain(pd.read_csv("plans.csv")),
    "edge frame, reordered": lambda: Chain(pd.read_csv("plans.csv").iloc[:, ::-1]),
    "edge frame, other headers": lambda: Chain(pd.DataFrame(EDGES, columns=["von", "nach", "p"])),
    "edge list": lambda: Chain(EDGES, layout="edges"),
    "dict": lambda: Chain(FRAME.to_dict("index")),
    "dict by column": lambda: Chain(FRAME.to_dict(), transpose=True),
    "graph": lambda: Chain(graph(nx.DiGraph, "weight")),
    "graph, a synonym": lambda: Chain(graph(nx.DiGraph, "prob")),
    "multigraph": lambda: Chain(graph(nx.MultiDiGraph, "odds"), weight="odds"),
    "rule": lambda: Chain.from_rule("free", lambda state: FRAME.loc[state]),
    "file": lambda: Chain.read("plans.csv"),
    "its own table": lambda: Chain(Chain(FRAME).to_pandas()),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_exact_chain(form):
    assert FORMS[form]().at(start="free", steps=2, exact=True).to_dict() == {
        "free": Fraction("0.27"),
        "paid": Fraction("0.27"),
        "gone": Fraction("0.46"),
    }


def test_numeric_labels_match_the_text_headers_of_read_csv():
    chain = Chain(pd.read_csv(io.StringIO(",20,10\n10,0.25,0.75\n20,1,0\n"), index_col=0))
    assert chain.at(start=10, steps=1).to_dict() == {10: 0.75, 20: 0.25}


def test_the_margins_of_a_crosstab_are_dropped():
    table = pd.crosstab(pd.Series(list("aabb")), pd.Series(list("abaa")), margins=True)
    with pytest.warns(kstep.NoteWarning, match="sum of the others"):
        chain = Chain(table, rows="scale")
    assert chain.at(start="a", steps=1).to_dict() == {"a": 0.5, "b": 0.5}


def test_a_frame_with_steps_varies_in_time():
    chance = Chain(pd.read_csv("wear.csv")).survive(start="ok", steps=4, exact=True)
    assert chance == Fraction("0.9") ** 3 * Fraction("0.6")


def test_a_sparse_matrix_stays_sparse():
    size = 300_000
    ring = sparse.csr_array((np.ones(size), (np.arange(size), (np.arange(size) + 1) % size)))
    assert Chain(ring).at(start=size - 2, steps=5).to_dict() == {3: 1}


def test_repeated_sparse_entries_add_exactly():
    matrix = sparse.coo_array(([1, 0.1, 0.2, 0.7], ([1, 0, 0, 0], [1, 1, 1, 0])))
    assert Chain(matrix).at(start=0, to=1, steps=1, exact=True) == Fraction(3, 10)


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
def test_a_row_of_zeros_is_not_silently_absorbing(kind):
    matrix = kind([[0.5, 0.5], [0, 0]])
    with pytest.raises(InputError, match="row '1' sums to 0"):
        Chain(matrix).survive(start=0, steps=1)
    assert Chain(matrix, rows="leak").survive(start=0, steps=2) == 0.5


def test_large_whole_entries_are_exact():
    assert Chain(np.array([[2**64 - 1]], dtype=np.uint64)).count(start=0, steps=2) == (2**64 - 1) ** 2
    assert Chain(np.array([[2**62 + 1]])).count(start=0, steps=1) == 2**62 + 1


def test_a_graph_without_weights_is_a_simple_random_walk():
    path = Chain(nx.path_graph(3))
    assert path.longrun(start=0, exact=True).to_dict() == {0: 0.25, 1: 0.5, 2: 0.25}
    assert Chain(nx.petersen_graph()).count(start=0, steps=7) == 3**7


def test_a_graphs_numbers_are_ignored_only_on_request_or_with_a_note():
    assert Chain(graph(nx.DiGraph, "weight"), weight=None).at(
        start="free", to="paid", steps=1, exact=True
    ) == Fraction(1, 3)
    with pytest.warns(kstep.NoteWarning, match="not used: 'length'"):
        Chain(graph(nx.DiGraph, "length"))
    with pytest.raises(InputError, match="`weight`"):
        Chain(nx.DiGraph([(0, 1, {"p": 1, "prob": 1})]))


def test_states_are_any_hashable_values():
    states = [1, "1", (1, 2), frozenset({3}), None, 2.5, "a;b=c", " x ", "all", "", datetime.date(2020, 1, 1)]
    chain = Chain({a: {b: 1} for a, b in zip(states, [*states[1:], states[0]], strict=True)})
    assert list(chain.states) == states
    for position, state in enumerate(states):
        assert chain.at(start=[state], steps=1)["state"] == [states[(position + 1) % len(states)]]
    assert chain.at(start=(1, 2), to=frozenset({3}), steps=1) == 1


@pytest.mark.parametrize(
    "start",
    [
        ["free", "paid"],
        ("free", "paid"),
        {"free", "paid"},
        "free;paid",
        {"free": 0.5, "paid": Fraction(1, 2)},
        pd.Series({"paid": 0.5, "free": 0.5}),
        pd.Series({"gone": False, "paid": True, "free": True}),
        pd.Series(["free", "paid"]),
        np.array(["free", "paid"]),
        np.array([0.5, 0.5, 0]),
        [0.5, 0.5, 0],
        [True, True, False],
        lambda state: state != "gone",
    ],
)
def test_every_form_of_a_set(plans, start):
    assert plans.at(start=start, to="gone", steps=1, exact=True) == Fraction("0.175")


@pytest.mark.parametrize(
    "reward",
    [
        "paid=12;free=-1",
        {"paid": 12, "free": -1},
        pd.Series({"paid": 12.0, "free": -1.0}),
        np.array([-1, 12, 0]),
        [-1, "12", 0],
        lambda state: {"free": -1, "paid": 12}.get(state, 0),
        pd.DataFrame({"state": ["free", "paid"], "income": [-1, 12]}),
        pd.DataFrame({"income": [-1, 12]}, index=["free", "paid"]),
    ],
)
def test_every_form_of_a_reward(plans, reward):
    assert plans.reward(start="free", reward=reward, steps=2, exact=True) == Fraction("0.9")


def test_rewards_on_transitions_and_of_several_kinds(plans):
    table = pd.DataFrame({"from": ["free", "free"], "to": ["paid", "gone"], "fee": [10, 0], "exits": [0, 1]})
    answer = plans.reward(start="free", reward=table, steps=1, exact=True)
    assert answer.to_dict() == {"fee": 2, "exits": Fraction("0.3")}


def test_a_file_brings_its_labels_rewards_and_start():
    coin = Chain.read("coin.drn")
    assert (list(coin.states), coin.labels["done"], coin.reward_names) == ([0, 1], [1], ("tosses",))
    assert coin.reach(to="done", steps=1) == coin.reach(to=1, steps=1) == 0.25


def test_a_rule_skips_moves_that_never_happen_and_has_a_cap():
    def climb(height):
        return [(height + 1, 0.5 if height < 3 else 0), (kstep.LOST, 0.5 if height < 3 else 1)]

    ladder = Chain.from_rule(0, climb, max_states=4)
    assert ladder.states == (0, 1, 2, 3)
    assert ladder.lifetime(exact=True) == Fraction(15, 8)
    with pytest.raises(kstep.LimitError, match="max_states"):
        Chain.from_rule(0, lambda n: {n + 1: 1}, max_states=100)


def test_a_rule_keeps_its_own_exceptions():
    with pytest.raises(ZeroDivisionError):
        Chain.from_rule(0, lambda n: [(n, 1 / n)])


@pytest.mark.parametrize("convert", [pd.to_datetime, lambda days: pd.to_datetime(days).to_period("M"), list])
def test_fit_takes_dates_and_keeps_the_states_of_the_log(convert):
    days = ["2024-02-03", "2024-01-31", "2024-03-09", "2024-01-05", "2024-02-05", "2024-03-05"]
    log = pd.DataFrame({"who": list("aaabbb"), "when": convert(days), "tier": [2, 1, 1, 1, 1, None]})
    with pytest.warns(kstep.NoteWarning):
        chain = Chain.fit(log, id="who", time="when", state="tier", period="month")
    assert chain.at(start=1, steps=1).to_dict() == {1: 0.5, 2: 0.5}
    assert chain.to_pandas()["count"].tolist() == [1, 1, 1]


def test_fit_guesses_the_usual_headers():
    from_frame, from_file = Chain.fit(pd.read_csv("visits.csv")), Chain.fit("visits.csv")
    assert from_frame.to_pandas(exact=True).equals(from_file.to_pandas(exact=True))


@pytest.mark.parametrize("frequency", ["D", "W", "M", "Q", "Y"])
def test_a_column_of_periods_needs_no_period(frequency):
    times = pd.period_range("2023-12-31", periods=3, freq=frequency)
    chain = Chain.fit(pd.DataFrame({"id": 1, "time": times, "state": list("aba")}))
    assert chain.to_pandas()["count"].tolist() == [1, 1]


def test_where_true_and_false_are_states_a_list_of_them_is_no_mask():
    chain = Chain({True: {True: 0.25, False: 0.75}, False: {False: 1}})
    assert chain.at(start=True, to=[False], steps=1) == 0.75
    assert chain.at(start=True, to=[True, False], steps=1) == 1
    assert chain.at(start=True, to=np.array([True, False]), steps=1) == 0.25


def test_a_state_may_hold_a_lone_surrogate():
    chain = Chain({"\udc80": {"\\udc80": 1}, "\\udc80": {"\udc80": 1}})
    assert chain.at(start="\udc80", steps=2).to_dict() == {"\udc80": 1}
    with pytest.raises(InputError):
        chain.at(start="\udc81", steps=1)
