//! Lines that are not data never become states, and lines that are never vanish.

use kstep_io::{FitOptions, ReadOptions, fit, read_reward};

use crate::{assert_noted, check, check_refused, read, with_file};

#[test]
fn a_line_with_another_separator_is_not_a_title_or_a_footer() {
    let long: String = (0..30).map(|state| format!("a;c{state};5\n")).collect();
    check_refused(&[
        (
            "from,to,p\na,b,1\nb\ta\t1\n",
            "line 3: 'b\\ta\\t1' looks like a line of the table separated by tabs",
        ),
        ("from,to,p\na,b,1\nc;d;0,5\n", "semicolons"),
        ("from,to,p\na,b,1\nb a 1\n", "spaces"),
        ("from,to\na,b\nb;c\n", "line 3"),
        ("from,to,p\na,b,1\n\"b,\"\"late, 30\"\",1\"\n", "quotes"),
        ("step,from,to,p\n0;a;b;1\n0,b,a,1\n", "line 2"),
        ("a;b;1\nb,a,0.5\nb,c,0.5\nc,a,1\n", "line 1"),
        (&format!("from,to,count\na,a,1\n{long}"), "commas"),
        (",a,b,c\na,0.5,0.5,0\nb,0,0.5,0.5\nc 0.5 0 0.5\n", "line 4"),
        (",a,b,c\na,0.5,0.5,0\nc;1;0;0\nb,0,0.5,0.5\n", "line 3"),
    ]);
}

#[test]
fn prose_that_only_has_the_form_of_a_line_is_skipped_with_a_note() {
    let table = "from,to,p\na,b,1\nChecked in 2024\n";
    check(&[(table, "a>b=1"), ("January 1, 2024\n,a,b\na,0,1\n", "a>b=1")]);
    assert_noted(read(table).notes(), "line 3");
}

#[test]
fn rewards_and_logs_lose_no_line_either() {
    let options = ReadOptions::new();
    for table in ["state,cost\na,5\nb 7\n", "state,cost\na,5\nb;7\n", "a,5\nc,1\nb\t7\n"] {
        let error = with_file(table, |path| read_reward(path, &options)).unwrap_err().to_string();
        assert!(error.contains("line 3") && error.contains("one separator"), "{error}");
    }
    assert!(with_file("Costs 2024\nstate,cost\na,5\n", |path| read_reward(path, &options)).is_ok());
    for log in [
        "id,time,state\n1,1,a\n1,2,a\n1;3;b\n",
        "id,time,state\n1,1,a\n1,2,a\n1 3 b\n1,4,a\n",
        "id,time,state,comment\n1,1,a,\n1,2,a,\n\"1,3,b,\"\"x, y\"\"\"\n",
    ] {
        let error = with_file(log, |path| fit(path, &FitOptions::new(), &options)).unwrap_err().to_string();
        assert!(error.contains("line 4") && error.contains("looks like a line"), "{error}");
    }
}

#[test]
fn footers_and_repeated_headers_do_not_become_states() {
    check(&[
        ("from to\na b\nb a\n(2 rows)\n", "a>b=1 b>a=1"),
        ("from to p\na b 1\n\nUpdated March 2024\n", "a>b=1"),
        ("from to p\na b 1\nC D 1 # note: sure\n", "C>D=1 a>b=1"),
        ("from to p\na b 1\nSource: survey 2024\n", "a>b=1"),
    ]);
    for lines in [1, 2000] {
        let table = format!("from to\n{}The end\n\n", "a b\n".repeat(lines));
        assert_noted(read(table).notes(), &format!("line {} ('The', 'end') shares no state", lines + 2));
    }
    check_refused(&[
        ("from,to\na,b\nfrom,to\nb,a\n", "line 3: the header"),
        ("from,to\na,b\nFrom,To\n", "line 3"),
    ]);
}
