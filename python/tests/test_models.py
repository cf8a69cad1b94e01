"""Models with parameters: settings, scenarios, draws and derivatives, against closed forms."""

import math
import pickle
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import matplotlib.figure
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import kstep
from kstep import Board, Chain

# A member stays for 1/churn steps, so `fees` is fee/churn, and `calls` is 2/churn + 5.
CLUB = {
    "start": "member",
    "parameters": {"churn": {"value": 0.1, "low": 0.05, "high": 0.2, "draw": "beta(10, 90)"}, "fee": 30},
    "transitions": {"member": {"gone": "churn", "member": "rest"}},
    "rewards": {"fees": {"in": {"member": "fee"}}, "calls": {"in": {"member": 2}, "on": {"* -> gone": 5}}},
}
PLANS = {"scenarios": {"usual": {}, "dear": {"fee": 40, "churn": 0.125}}}
WEAR = {"start": "new", "steps": 4, "transitions": {"new": {"worn": "lookup('wear', step)", "new": "rest"}}}
# With a chance of 1/10 at steps 0 and 1, and of 1/2 from then on.
UNWORN = Fraction(9, 10) ** 2 / 4
DRAWS = 4000


@pytest.fixture
def club():
    return Chain.from_model(CLUB)


def axes():
    return matplotlib.figure.Figure().subplots()


def check_summary(row, sample):
    """The mean, the deviation and the central 95% of a frozen SciPy distribution, within sampling error."""
    error = sample.std() / math.sqrt(DRAWS)
    assert row["mean"] == pytest.approx(sample.mean(), abs=5 * error)
    assert row["sd"] == pytest.approx(sample.std(), rel=0.1)
    assert sample.cdf([row["lower"], row["upper"]]) == pytest.approx([0.025, 0.975], abs=0.0125)


def test_a_dict_is_a_model(club):
    assert (club.states, club.reward_names) == (("member", "gone"), ("fees", "calls"))
    assert club.parameters == ("churn", "fee") == tuple(club.describe().parameters)
    assert club.reward(exact=True).to_dict() == {"fees": 300, "calls": 25}
    assert club.to_numpy().tolist() == [[0.9, 0.1], [0, 1]]
    assert Chain([[1]]).parameters == ()


def test_a_file_is_the_same_model_as_its_dict():
    Path("fleet").mkdir()
    Path("fleet/wear").write_text("age,chance\n0,0.1\n2,1/2\n")
    Path("fleet/wear.toml").write_text(
        'start = "new"\nsteps = 4\n[transitions]\nnew = { worn = "lookup(\'wear\', step)", new = "rest" }\n'
    )
    assert Chain.read(Path("fleet/wear.toml")).survive(exact=True) == UNWORN


def test_the_edges_of_each_scenario():
    edges = Chain.from_model(CLUB | PLANS).to_pandas(exact=True).set_index(["scenario", "from", "to"])
    leaving = edges["probability"].xs(("member", "gone"), level=("from", "to"))
    assert leaving.to_dict() == {"usual": Fraction(1, 10), "dear": Fraction(1, 8)}


def test_a_model_of_rates():
    lamp = Chain.from_model(
        {"start": "on", "time": 3, "parameters": {"r": 0.5}, "rates": {"on": {"off": "r"}}}
    )
    assert lamp.continuous and lamp.survive() == pytest.approx(math.exp(-1.5))
    assert lamp.survive(sensitivity=True)["derivative"] == pytest.approx([-3 * math.exp(-1.5)])
    assert lamp.to_pandas().to_dict("records") == [{"from": "on", "to": "off", "rate": 0.5}]


def test_a_chance_that_depends_on_the_stay():
    rows = {"trial": {"gone": "dwell < 2 ? 1/2 : 1/10", "trial": "rest"}}
    model = Chain.from_model({"start": "trial", "hold": 2, "transitions": rows})
    assert model.lifetime(exact=True) == 1 + Fraction(1, 2) + Fraction(10, 4)
    with pytest.raises(kstep.InputError, match="dwell"):
        model.to_pandas()


def test_infinity_lifts_the_horizon():
    model = Chain.from_model(CLUB | {"steps": 2})
    assert model.reward(reward="fees", exact=True) == 30 + 27
    assert model.reward(reward="fees", steps=math.inf, exact=True) == 300
    assert Chain.from_model(CLUB | {"steps": math.inf}).reward(reward="fees", exact=True) == 300


@pytest.mark.parametrize(
    "tenth",
    [np.float64(0.1), np.float32(0.1), np.array(0.1), Decimal("0.1"), Fraction(1, 10), "10%"],
    ids=repr,
)
def test_any_kind_of_number_means_its_shortest_decimal(tenth):
    model = Chain.from_model(
        CLUB | {"steps": np.int64(2), "parameters": {"churn": tenth, "fee": np.uint8(30)}}
    )
    assert model.reward(reward="fees", exact=True) == 57
    other = Chain.from_model(CLUB | {"parameters": {"churn": 0.5, "fee": 30}})
    assert other.lifetime(set={"churn": tenth}, exact=True) == 10
    assert other.lifetime(scenarios=[{"churn": tenth}], exact=True)["value"] == [10]


def test_keys_and_truths_of_numpy():
    rows = {np.int64(0): pd.Series({1: "fast ? 1/2 : 1/4", 0: "rest"})}
    model = Chain.from_model({"start": 0, "parameters": {"fast": np.True_}, "transitions": rows})
    assert model.states == ("0", "1")
    assert (model.lifetime(exact=True), model.lifetime(set={"fast": np.False_}, exact=True)) == (2, 4)


@pytest.mark.parametrize(
    "table",
    [
        {0: 0.1, 2: 0.5},
        {2: "1/2", 0: "10%"},
        pd.Series([0.1, 0.1, 0.5]),
        pd.DataFrame({"age": [0, 2], "chance": np.float32([0.1, 0.5])}),
        pd.DataFrame({"age": ["0", "2"], "chance": ["0.1", " 5e-1"], "remark": ["new", None]}),
        pd.DataFrame({"age": [0, 2], "chance": [0.1, 0.5]}).set_index("age"),
        pl.DataFrame({"age": [0, 2], "chance": [0.1, 0.5]}),
    ],
    ids=["dict", "text", "series", "singles", "frame of text", "index", "polars"],
)
def test_a_table_to_look_up(table):
    rows = {"new": {"worn": "lookup('wear', step, 'chance')", "new": "rest"}}
    model = WEAR | {"transitions": rows} if hasattr(table, "columns") else WEAR
    assert Chain.from_model(model, tables={"wear": table}).survive(exact=True) == UNWORN


def test_lists_of_settings_ask_every_combination(club):
    table = club.reward(reward="fees", set={"churn": np.array([0.5, 0.25]), "fee": range(1, 4)})
    assert table.columns == ("churn", "fee", "value")
    assert table.to_numpy() == pytest.approx(np.outer([2, 4], [1, 2, 3]))
    assert table.to_pandas().dtypes.tolist() == [float, np.int64, float]
    assert club.lifetime(set={"churn": [0.5]}, exact=True).to_dict() == {0.5: 2}


@pytest.mark.parametrize(
    "values", [{"churn": 0.2, "fee": "100 * churn"}, pd.Series({"churn": 0.2, "fee": 20}), "churn=0.2;fee=20"]
)
def test_single_settings_give_a_number(club, values):
    assert club.reward(reward="fees", set=values, exact=True) == 100


def test_a_setting_wins_over_scenarios_and_draws():
    table = Chain.from_model(CLUB | PLANS).reward(reward="fees", set={"churn": 0.5}, draws=10)
    assert table["value"] == pytest.approx([60, 80]) == table["mean"]
    assert table["sd"] == pytest.approx([0, 0], abs=1e-9)


def test_walks_have_an_axis_for_each_setting(club):
    walks = club.sample(steps=1, walks=3, set={"churn": [1e-12, 1 - 1e-12]}).to_numpy()
    assert walks.tolist() == [[["member", "member"]] * 3, [["member", "gone"]] * 3]


@pytest.mark.parametrize(
    "scenarios",
    [
        {"usual": {}, "quick": {"churn": "1/4"}},
        [{"scenario": "usual"}, {"scenario": "quick", "churn": 0.25}],
        pd.DataFrame({"scenario": ["usual", "quick"], "churn": [np.nan, 0.25]}),
        pd.DataFrame({"churn": pd.array([None, 0.25], dtype="Float64")}, index=["usual", "quick"]),
        pl.DataFrame({"scenario": ["usual", "quick"], "churn": [None, 0.25]}),
        "cases.csv",
        Path("cases.csv"),
    ],
    ids=["dict", "list", "frame", "index", "polars", "file", "path"],
)
def test_scenarios_in_each_form(club, scenarios):
    Path("cases.csv").write_text("scenario,churn\nusual,0.1\nquick,1/4\n")
    assert club.lifetime(scenarios=scenarios, exact=True).to_dict() == {"usual": 10, "quick": 4}


def test_scenarios_without_names_are_numbered(club):
    assert club.lifetime(scenarios=pd.DataFrame({"churn": [0.5, 0.2]}), exact=True).to_dict() == {1: 2, 2: 5}


def test_a_model_has_scenarios_of_its_own():
    model = Chain.from_model(CLUB | PLANS)
    assert model.scenarios == ("usual", "dear")
    wide = model.reward(exact=True).to_pandas(wide=True).set_index("scenario")
    assert wide.to_dict("index") == {"usual": {"fees": 300, "calls": 25}, "dear": {"fees": 320, "calls": 21}}
    dear = pickle.loads(pickle.dumps(model.scenario("dear")))
    assert dear.reward(reward="fees", set={"churn": 0.5}, exact=True) == 80


def test_draws_follow_their_distribution(club):
    table = club.reach(to="gone", steps=1, draws=DRAWS)
    assert table.columns == ("value", "mean", "sd", "lower", "upper") and table["value"] == [0.1]
    check_summary(table.to_pandas().iloc[0], stats.beta(10, 90))


def test_the_summary_is_that_of_each_draw(club):
    every = club.lifetime(draws=201, seed=7, each_draw=True)
    assert every["draw"] == list(range(1, 202))
    values = every.to_numpy()
    _, *summary = next(iter(club.lifetime(draws=201, seed=7, level="90%")))
    assert summary == pytest.approx([values.mean(), values.std(ddof=1), *np.quantile(values, [0.05, 0.95])])


def test_the_seed_alone_fixes_the_draws(club):
    def drawn(**options):
        return club.lifetime(draws=500, each_draw=True, **options)

    assert drawn() == drawn(seed=0, threads=1) == drawn(threads=2) != drawn(seed=1)


def test_every_scenario_has_the_same_draws(club):
    cases = {"usual": {}, "dear": {"fee": 60}}
    usual, dear = club.reward(reward="fees", scenarios=cases, draws=50, each_draw=True).to_numpy()
    assert dear == pytest.approx(2 * usual) and len(set(usual)) == 50


def test_from_a_log_to_an_interval_for_each_segment():
    """Each customer pays for some months and leaves. So a segment's churn is a beta of its two counts."""
    stays = {"small": [2, 3, 4, 7] * 10, "large": [5, 10, 15] * 10}
    log = pd.DataFrame(
        [
            (f"{segment}-{customer}", month, "paying" if month < months else "gone", segment)
            for segment, lengths in stays.items()
            for customer, months in enumerate(lengths)
            for month in range(months + 1)
        ],
        columns=["id", "time", "state", "segment"],
    )
    chains = Chain.fit(log, by="segment", quiet=True)
    values = (
        chains.reward(start="paying", reward={"paying": 20}, draws=DRAWS).to_pandas().set_index("scenario")
    )
    assert values["value"].to_dict() == pytest.approx({"small": 80, "large": 200})
    for segment, lengths in stays.items():
        left, stayed = len(lengths), sum(lengths) - len(lengths)
        check_summary(values.loc[segment], stats.betaprime(stayed, left, loc=20, scale=20))


def test_counts_survive_a_frame_and_a_pickle():
    counted = Chain(
        pd.DataFrame({"from": "a", "to": ["a", "b"], "probability": [0.7, 0.3], "count": [28, 12]})
    )
    table = pickle.loads(pickle.dumps(counted)).at(start="a", to="b", steps=1, draws=DRAWS)
    check_summary(table.to_pandas().iloc[0], stats.beta(12, 28))
    fitted = Chain.fit("visits.csv", quiet=True)
    assert Chain(fitted.to_pandas(exact=True)).longrun(start="new", draws=20) == fitted.longrun(
        start="new", draws=20
    )


def test_derivatives_by_parameters(club):
    table = club.reward(sensitivity=True, exact=True)
    assert table.columns == ("kind", "parameter", "derivative", "elasticity", "at_low", "at_high")
    assert list(table) == [
        ("fees", "churn", -3000, -1, 600, 150),
        ("fees", "fee", 10, 1, None, None),
        ("calls", "churn", -200, Fraction(-4, 5), 45, 15),
        ("calls", "fee", 0, 0, None, None),
    ]
    assert pickle.loads(pickle.dumps(table)) == table
    assert np.isnan(club.reward(sensitivity=True).to_numpy("at_low")).tolist() == [[False, True]] * 2


def test_derivatives_by_the_moves_of_a_table():
    matrix = np.array([[0.5, 0.2, 0.3], [0.1, 0.85, 0.05], [0, 0, 1]])
    visits = np.linalg.inv(np.eye(2) - matrix[:2, :2])
    lifetimes = [*visits.sum(axis=1), 0]
    expected = {
        f"{left} -> {entered}": visits[0, left] * (lifetimes[entered] - lifetimes[left])
        for left, entered in [(0, 1), (0, 2), (1, 0), (1, 2)]
    }
    assert Chain(matrix).lifetime(start=0, sensitivity=True).to_dict("derivative") == pytest.approx(expected)


def test_a_list_of_rewards_adds_up_each_kind(club):
    Path("extra.csv").write_text("state,fees\nmember,3\n")
    terms = [
        "fees",
        "extra.csv",
        pd.DataFrame({"state": ["member"], "fees": [1]}),
        {"member": 1},
        pd.Series({"member": 2}),
        lambda state: 4 * (state == "member"),
        np.array([8, 0]),
    ]
    assert club.reward(reward=terms, exact=True).to_dict() == {"fees": 340, "reward": 150}


def test_a_list_of_amounts_or_of_rows_is_one_reward(club):
    assert club.reward(reward=[3, 0], exact=True) == club.reward(reward=["3", "0"], exact=True) == 30
    for row in (list, np.array, pd.Series):
        assert Board(2).reward(start=(1, 0), steps=1, reward=[row([1, 2]), row([3, 4])], exact=True) == 3


@pytest.mark.parametrize("form", [dict, pd.Series])
def test_each_kind_has_its_own_discount(club, form):
    table = club.reward(discount_rate=form({"fees": 0.1, "calls": "5%"}), exact=True)
    fees, calls = (1 / (1 - Fraction(9, 10) / Fraction(growth)) for growth in ("1.1", "1.05"))
    assert table.to_dict() == {"fees": 30 * fees, "calls": (2 + Fraction(5, 10)) * calls}


def test_life_table_timing(club):
    total = club.reward(reward="fees", steps=2, timing="life-table", discount_rate=0.25)
    assert total == pytest.approx(30 * ((1 + 0.9) / 2 + (0.9 + 0.81) / 2 / 1.25))


def test_a_curve_has_its_interval_as_a_band(club):
    table = club.survive(steps=range(4), draws=100)
    ax = table.plot(ax=axes())
    ((line,), (band,)) = ax.lines, ax.collections
    assert line.get_ydata() == pytest.approx(0.9 ** np.arange(4))
    outline = band.get_paths()[0].vertices
    heights = outline[outline[:, 0] == 3, 1]
    assert [heights.min(), heights.max()] == pytest.approx([table["lower"][3], table["upper"][3]])


def test_a_bar_has_its_interval_as_a_whisker(club):
    table = club.reward(draws=100)
    ax = table.plot(ax=axes())
    assert [bar.get_width() for bar in ax.patches] == pytest.approx([300, 25])
    whiskers = np.array([line.get_xdata() for line in ax.lines])
    assert whiskers == pytest.approx(table.to_pandas()[["lower", "upper"]].to_numpy())


def test_a_tornado_names_its_parameters(club):
    table = club.reward(reward="fees", sensitivity=True)
    assert "churn" in table.plot().svg and len(table.plot(ax=axes()).images) == 1


def test_a_table_from_a_pickle_draws_the_same_without_its_files(club):
    Path("cases.csv").write_text("scenario,fee\nlow,10\nhigh,50\n")
    table = club.reward(reward=["fees", {"member": 1}], scenarios="cases.csv", draws=30, seed=3)
    saved = pickle.dumps(table)
    Path("cases.csv").unlink()
    assert pickle.loads(saved) == table and pickle.loads(saved).plot().svg == table.plot().svg


@pytest.mark.parametrize(
    ("model", "tables", "message"),
    [
        ("club.toml", None, "use Chain.read"),
        ({}, None, "there are no moves"),
        (CLUB | {"reward": {}}, None, "'reward' is not a key here.*'rewards'"),
        (CLUB | {"parameters": {"churn": math.nan}}, None, "parameters.churn: nan is not a number"),
        (CLUB | {"parameters": {"churn": -math.inf}}, None, "parameters.churn: -inf is not a number"),
        (CLUB | {"transitions": pd.DataFrame({"a": [1]})}, None, "transitions: a model holds no frames"),
        (CLUB | {"transitions": pl.DataFrame({"a": [1]})}, None, "transitions: a model holds no frames"),
        ({"transitions": {"a": {kstep.LOST: 1}}}, None, "transitions.a: a model has no LOST"),
        ({"transitions": {"a": {1: 0.5, "1": 0.5}}}, None, "transitions.a: two keys are the same"),
        (WEAR, None, "wear: there is no such file"),
        (WEAR, pd.DataFrame({"age": [0]}), "`tables` must be a dict"),
        (WEAR, {"wear": [0.1]}, "'wear' must be a DataFrame"),
        (WEAR, {"wear": {"young": 0.1}}, "needs a number for its key"),
        (WEAR, {"wear": pd.DataFrame({"q": [0.1, 0.2], "z": [0.3, 0.4]}, index=[0, 2])}, "may be its index"),
        (WEAR, {"wear": pd.Series([0.1, 0.2], index=[3, 3])}, "two rows have the key 3"),
    ],
)
def test_a_bad_model_is_refused(model, tables, message):
    with pytest.raises(kstep.InputError, match=message):
        Chain.from_model(model, tables=tables)


def test_a_dict_that_holds_itself_is_refused():
    model = {}
    model["parameters"] = model
    with pytest.raises(kstep.InputError, match="nests at most"):
        Chain.from_model(model)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"set": [0.1]}, "`set` must be a dict"),
        ({"set": {"chrun": 0.1}}, "'chrun' is not a parameter.*'churn'"),
        ({"set": {"churn": []}}, "'churn' has no value"),
        ({"set": {"churn": None}}, "'churn': None is not a number"),
        ({"set": {"churn": [0.1, math.nan]}}, "'churn': nan is not a number"),
        ({"set": {"churn": {"fee": 1}}}, "is not a number or a formula"),
        ({"set": {"churn": "0.1;fee=3"}}, "a key of its own"),
        ({"set": {"churn": 2}}, "the rest of row 'member' is -1"),
        ({"scenarios": 3}, "must be a DataFrame"),
        ({"scenarios": []}, "there are no scenarios"),
        ({"scenarios": {"churn": [0.1, 0.2]}}, "use `set`"),
        ({"scenarios": {"a": {"churn": np.array([0.1, 0.2])}}}, "'churn' in scenario 'a'"),
        ({"scenarios": pd.DataFrame({"scenario": ["a", None], "fee": 1})}, "has no name"),
        ({"scenarios": pd.DataFrame({"scenario": ["a", "a"], "fee": 1})}, "two scenarios 'a'"),
        ({"scenarios": pd.DataFrame([[1, 2]], columns=["fee", "fee"])}, "two columns are headed 'fee'"),
        ({"draws": 0}, "`draws`: 0 is not between"),
        ({"draws": 5, "level": 95}, "`level` must be"),
        ({"each_draw": True}, "needs `draws`"),
        ({"draws": 5, "sensitivity": True}, "do not go together"),
        ({"discount_rate": {}}, "`discount_rate` is empty"),
        ({"discount_rate": {"fee": 0.1}}, "'fee' is not a kind of reward"),
    ],
)
def test_a_bad_option_is_refused(club, options, message):
    with pytest.raises(kstep.InputError, match=message):
        club.reward(**options)


def test_what_has_no_study_says_so(club, plans):
    with pytest.raises(TypeError, match="unexpected keyword argument 'draws'"):
        club.sample(steps=1, draws=5)
    with pytest.raises(kstep.InputError, match="how often each move was seen"):
        plans.lifetime(start="free", draws=5)
    with pytest.raises(kstep.InputError, match="only a model"):
        plans.lifetime(start="free", set={"churn": 0.1})
    with pytest.raises(kstep.InputError, match="this table has several"):
        club.reward(draws=5).to_pandas(wide=True)
    with pytest.raises(kstep.InputError, match="must be 'derivative'"):
        club.lifetime(sensitivity=True).to_dict()
