//! What a model means: the clocks against tables that spell them out, and the rules of rewards.

use super::{assert_near, cells, numbers};
use crate::shell::Shell;

#[test]
fn time_in_a_state_is_a_tunnel_summed_back() {
    let shell = Shell::new();
    shell.write(
        "m.toml",
        "hold = 2\n[transitions]\nwell = { ill = 0.2, gone = 0.1, well = 'rest' }\n\
         ill = { well = '0.4 / (1 + dwell)^2 * (dwell = 2 ? 0 : 1)', gone = '0.1 * (1 + dwell)', ill = 'rest' }\n",
    );
    shell.write(
        "m.csv",
        "from,to,p\nwell,well,0.7\nwell,ill,0.2\nwell,gone,0.1\nill,well,0.4\nill,gone,0.1\nill,ill1,0.5\n\
         ill1,well,0.1\nill1,gone,0.2\nill1,ill2,0.7\nill2,gone,0.3\nill2,ill2,0.7\ngone,gone,1\n",
    );
    for question in [
        "at --from ill --to ILL --steps 0..7",
        "at --from well --to ILL --steps 1e3",
        "reach --from ill --to well",
        "lifetime --from ill --stat mean,variance",
        "passage --from ill --to 'well;gone'",
        "reward --from well --reward PAID --discount-rate 10%",
        "reward --from ill --reward PAID --steps 2 --timing life-table",
        "survive --from well --lost ILL --steps 5",
    ] {
        let forms = [("m.toml", "ill", "ill=1"), ("m.csv", "'ill;ill1;ill2'", "'ill=1;ill1=1;ill2=1'")];
        let [found, expected] = forms.map(|(chain, ill, paid)| {
            let question = question.replace("ILL", ill).replace("PAID", paid);
            cells(&shell, &format!("{question} --chain {chain} --exact"), "value")
        });
        assert_eq!(found, expected, "{question}");
    }
    assert_eq!(cells(&shell, "at --chain m.toml --from well --steps 5", "state"), ["well", "ill", "gone"]);
}

#[test]
fn the_step_reads_a_table_beside_the_model_and_stops_at_the_hold() {
    let shell = Shell::new();
    std::fs::create_dir(shell.path("study")).unwrap();
    shell.write("study/ages.csv", "# Made up, for a test\nage,q\n60,0.5\n62,0.25\n70,1\n");
    let model = "start = 'up'\nlost = 'down'\n[transitions]\nup = { down = \"lookup('ages.csv', 60 + step)\", up = 'rest' }\n";
    shell.write("study/m.toml", model);
    let survival = cells(&shell, "survive --chain study/m.toml --steps 1..4 --exact", "value");
    assert_eq!(survival, ["1/2", "1/4", "3/16", "9/64"]);
    assert!(shell.run("kstep lifetime --chain study/m.toml").err.contains("hold"));

    shell.write("study/m.toml", &format!("hold = 2\n{model}"));
    assert_eq!(shell.out("kstep lifetime --chain study/m.toml --exact"), "5/2\n");
}

#[test]
fn rewards_add_by_kind_and_each_kind_has_its_discount() {
    let shell = Shell::new();
    shell.write("m.csv", "from,to,p\nup,up,0.5\nup,down,0.5\ndown,down,1\n");
    shell.write("care.csv", "state,cost,qaly\nup,3,1\n");
    shell.write("drug.csv", "state,cost\nup,5\n");
    let question = "reward --chain m.csv --from up --reward care.csv --reward drug.csv";
    // A reward r in a state that is kept with the chance 1/2 is worth r / (1 - d/2).
    let values = numbers(&shell, &format!("{question} --discount-rate 'cost=100%;qaly=25%'"), "value");
    assert_near(&values, &[8.0 / 0.75, 1.0 / 0.6], 1e-12, "two discounts");

    // The mean shares in the two steps are 3/4 and 3/8, and the second is discounted once.
    let values =
        numbers(&shell, &format!("{question} --steps 2 --timing life-table --discount-rate 100%"), "value");
    assert_near(&values, &[8.0 * 15.0 / 16.0, 15.0 / 16.0], 1e-12, "a life table");
}

#[test]
fn a_life_table_pays_the_longest_dwell_too() {
    let shell = Shell::new();
    shell.write(
        "m.toml",
        "start = 'a'\n[transitions]\na = { b = 0.5, a = 'rest' }\n[rewards.r]\nin = { a = '1 + dwell' }\n",
    );
    // The amounts at the steps 0, 1 and 2 are 1, 1 and 3/4.
    assert_eq!(shell.out("kstep reward --chain m.toml --steps 2 --timing life-table --exact"), "15/8\n");
}
