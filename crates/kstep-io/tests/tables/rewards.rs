use kstep::{Number, Result, Reward, Set};
use kstep_io::{ReadOptions, read_reward};

use crate::with_file;

fn read(table: &str) -> Result<Reward> {
    with_file(table, |path| read_reward(path, &ReadOptions::new()))
}

pub(crate) fn by_state(kind: &str, amounts: [(&str, &str); 2]) -> Reward {
    let mut reward = Reward::with_kinds([kind]);
    amounts.iter().for_each(|&(state, amount)| reward.add_state(0, state.into(), [amount.parse().unwrap()]));
    reward
}

#[test]
fn state_rewards_are_read_as_people_save_them() {
    let expected = by_state("cost", [("up", "1200"), ("slow", "-4.5")]);
    for table in [
        "state,cost\nup,1200\nslow,-4.5\n",
        "cost,State\n\"$1,200\",up\n(4.50),slow\n",
        "Costs, 2024;\n\nZustand;cost\n;EUR\nup;1.200 €\nslow;−4,5 €\nSumme;1.195,5 €\n",
        "state,description,cost\nup,all is well,1200\nslow,,-4.5\nSource: finance,2024\n",
        "tila cost\nup 1200\nslow -4.5\n",
        "# Source: finance\nstate\tcost\t\nup\t1200\t\nslow\t-9/2\t\nEnd of report\n",
    ] {
        assert_eq!(read(table).as_ref(), Ok(&expected), "{table}");
    }
    assert_eq!(read("a,1\nb,2\n"), Ok(by_state("reward", [("a", "1"), ("b", "2")])));
    assert_eq!(read("row,column,gold\n0,1,5\n2,2,7\n"), Ok(by_state("gold", [("0,1", "5"), ("2,2", "7")])));
    assert_eq!(read("state,x\na,3\nTotal,3\n"), Ok(by_state("x", [("a", "3"), ("Total", "3")])));
}

#[test]
fn transitions_steps_and_several_kinds_are_kept_apart() {
    let mut expected = Reward::with_kinds(["cost", "count"]);
    expected.add_transition(0, Set::from("a"), Set::from("b"), [Number::from(5), Number::ONE]);
    expected.add_transition(3, Set::from("a"), Set::from("b"), [Number::ZERO, Number::from(2)]);
    assert_eq!(read("to,from,cost,step,count\nb,a,5,0,1\nb,a,,3,2\n"), Ok(expected));
}

#[test]
fn faults_are_placed() {
    for (table, words) in [
        ("state,cost\na,1\nb,n/a\n", "line 3, column 2"),
        ("state,cost\na,1\nb,lots\n", "'lots'"),
        ("state,cost,time\na,5 USD,1\n", "'5 USD'"),
        (
            "state,cost,qaly\na,EUR 500,1\nb,EUR 700,2\n",
            "line 2, column 2: the column 'cost' holds 'EUR 500'",
        ),
        ("state,qaly,cost\na,1,R$ 7\n", "'R$ 7'"),
        ("state,risk,cost\na,high,1\n", "'note'"),
        ("state,,cost\na,2,1\n", "no heading"),
        ("state,cost\na,1,5\n", "quotes"),
        ("state,cost\na,1\nb,1,5\n", "quotes"),
        ("state,cost,time\na,1,2\nb,1\n", "line 3"),
        ("state;cost\na;5.034\nb;5.330\n", "thousands or decimals"),
        ("state,cost\na,\"$1,300\"\nb,\"0,5\"\n", "thousands or decimals"),
        ("state,cost,cost\na,1,2\n", "two columns"),
        ("state,cost\n", "no rewards"),
        ("cost,calls\n12.5,1\n-4,2\n", "state,cost"),
        ("x,y,cost\na,b,1\n", "state,cost"),
    ] {
        let outcome = read(table);
        assert!(
            outcome.as_ref().is_err_and(|error| error.to_string().contains(words)),
            "{table}\n{outcome:?}"
        );
    }
}
