"""A DataFrame is read as its file would be."""

from pathlib import Path

import pandas as pd
import pytest

from kstep import Chain, InputError

BACKWARDS = "\na,a,1\nb,a,3\na,b,1\nb,b,1\n"


def outcome(make):
    try:
        chain = make()
    except InputError:
        return "refused"
    return chain.to_pandas(exact=True).astype(str).to_numpy().tolist(), chain.notes


@pytest.mark.parametrize(
    "table",
    [
        "status_to,status_from,count" + BACKWARDS,
        "nach,von,Anzahl" + BACKWARDS,
        "next_state,current_state,p" + BACKWARDS,
        "new_status,old_status,n" + BACKWARDS,
        "next_state,state,count" + BACKWARDS,
        "current,previous,count" + BACKWARDS,
        "here,there,flow" + BACKWARDS,
        "cycle,from,to,count\n0,a,a,5\n0,a,b,5\n1,a,a,1\n1,a,b,9\n",
        "from,to,year,p\na,b,2024,1\n",
        ",from,to\n0,a,b\n1,b,a\n",
        "state,new,old\nnew,1,3\nold,2,2\n",
        "state,a,b,N\na,1,3,4\nb,2,2,4\n",
        "source,target,weight\n1,1,5\n1,2,5\n2,1,1\n",
        "s1,s2,count\n1,1,5\n1,2,5\n2,1,1\n",
        "s1,s2,count\n1,1,5\n1,2,5\n",
    ],
)
def test_a_frame_follows_the_headings_as_a_file_does(table):
    Path("table.csv").write_text(table)
    from_file = outcome(lambda: Chain.read("table.csv", rows="scale", quiet=True))
    assert outcome(lambda: Chain(pd.read_csv("table.csv"), rows="scale", quiet=True)) == from_file


def test_a_square_keeps_states_that_sound_like_headings():
    assert Chain(pd.DataFrame([[0.5, 0.5], [0, 1]], columns=["old", "new"])).states == ("old", "new")


def test_columns_without_labels_take_those_of_the_rows():
    for index in (["a", "b"], [1, 2]):
        chain = Chain(pd.DataFrame([[0.25, 0.75], [0, 1]], index=index))
        assert chain.at(start=index[0], to=index[1], steps=1) == 0.75


def test_a_reward_frame_follows_the_headings_too(plans):
    table = pd.DataFrame({"cycle": [0, 1], "Status": ["free", "free"], "cost": [1, 10]})
    assert plans.reward(start="free", reward=table, steps=2) == 6
    table = pd.DataFrame({"target": ["paid"], "source": ["free"], "fee": [10]})
    assert plans.reward(start="free", reward=table, steps=1) == 2
