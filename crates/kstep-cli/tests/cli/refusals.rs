//! Bad input: the exit status and the message of each case, in one snapshot.

use crate::shell::Shell;

const CASES: &str = "
survve --board 8
survive --bord 8
survive --board 8 --from --steps 3
survive --board 8 --from 0,0 --steps
survive --board 8 --from 0,0 --steps 1 --steps 2
survive --from 0,0 --steps 3
survive --board 8 --line 8 --steps 3
survive --board 0 --steps 3
survive --board 8 --from 0,0
survive --board 8 --piece knigt
survive --board 8 --piece king --moves 0,1
survive --board 8 --edge bounce
survive --board 8 --steps 1,000
survive --board 8 --steps -1
survive --board 8 --steps 3 --to 0,0
survive --board 8 --rows leak
survive --board 8 --absorption 0.1
survive --chain examples/churn.csv --wrap
survive --board 8 --exact --mod 7
survive --board 8 --mod -7
survive --board 8 --tol small
survive --board 8 --threads 0
survive --board 8 --max-memory lots
survive --board 8 --max-time 0
survive --board 8 --format xml
survive --board 8 --steps 3 --output out.xls
survive --board 8 --steps 3 --output out.csv --format json
survive --board 8 --steps 3 --each --output out.asc
survive --board 8 --steps 3 --output nowhere/out.csv
survive --board 8 --steps 3 --plot out.svg
survive --board 8 --steps 0..3 --plot out.pdf
survive --board 8 --steps 0..3 --plot nowhere/out.svg
survive --resistance examples/resistance.asc --absorption 0.1.2
at --board 8 --steps 0..3 --format bfile
lifetime --board 8 --stat mode
reward --board 8 --reward all=1 --weights 1,x
reward --chain - --reward -
recurrence --board 4 --plot out.svg
lump --chain examples/churn.csv --output examples/churn.csv
fit
completions cmd
";

#[test]
fn messages() {
    let shell = Shell::new();
    let transcript = |case: &str| {
        let outcome = shell.run(&format!("kstep {case}"));
        assert_eq!(outcome.out, "", "{case}");
        format!("$ kstep {case}\n{}[status {}]\n\n", outcome.err, outcome.status)
    };
    insta::assert_snapshot!(CASES.trim().lines().map(transcript).collect::<String>());
}

#[test]
fn each_kind_of_failure_has_its_status_and_prints_no_result() {
    let shell = Shell::new();
    for (case, status, word) in [
        ("", 2, "survive"),
        ("survive --map absent.txt --steps 3", 1, "absent.txt"),
        ("reward --board 3 --from 0,0 --reward absent.csv", 1, "absent.csv"),
        ("survive --board 8 --from 8,0 --steps 3", 2, "--from"),
        ("count --board 8 --from 0,0 --steps 1e18", 3, "--mod"),
        ("survive --board 1e4 --each --steps 1e4 --max-memory 1M", 3, "--max-memory"),
        ("survive --board 2000 --from 5,9 --steps 1e6 --method sweep --max-time 1s", 3, "--max-time"),
    ] {
        let outcome = shell.run(&format!("kstep {case}"));
        assert_eq!((outcome.status, outcome.out.as_str()), (status, ""), "{case}: {}", outcome.err);
        assert!(outcome.err.starts_with("error: ") && outcome.err.contains(word), "{case}: {}", outcome.err);
    }
}
