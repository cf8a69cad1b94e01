use kstep::ErrorKind;
use kstep_io::{FitOptions, ReadOptions, fit, read_reward};

use crate::{read_with, with_file};

#[test]
fn endless_lines_and_rows_are_refused() {
    for (table, words) in [
        (format!("from,to,p\n{}", "a".repeat(17 << 20)), "16 MiB"),
        (format!("from,to,p\n\"{}", "a,b,1\n".repeat(3 << 20)), "quotes are closed"),
        (format!("from,to,p\n{}", "1,".repeat(200_000)), "100,000 cells"),
        (format!("from,to,p\n{}", "\n".repeat(3 << 20)), "empty lines"),
        (format!(",a,b\na,0,1\n{}", "label\n".repeat(20_000)), "hold no entry"),
        (format!("from,to,p\n{}", "a,b,\n".repeat(10_000_001)), "lines of zeros"),
    ] {
        let error = read_with(table, &ReadOptions::new()).unwrap_err();
        assert!(error.kind() == ErrorKind::Limit && error.to_string().contains(words), "{error}");
    }
}

#[test]
fn every_reader_keeps_to_the_memory_limit() {
    let options = ReadOptions::new().max_memory(1 << 20);
    let table = |header: &str, rest: &str| {
        (0..50_000).fold(format!("{header}\n"), |text, n| text + &format!("s{n},{rest}\n"))
    };
    let errors = [
        read_with(table("from,to,p", "a,1"), &options).unwrap_err(),
        read_with(table(",s0,s1", "0,1"), &options).unwrap_err(),
        read_with(
            (0..2000).fold("step,from,to\n".to_owned(), |text, step| text + &format!("{step},a,b\n")),
            &options,
        )
        .unwrap_err(),
        with_file(table("state,cost", "1"), |path| read_reward(path, &options)).unwrap_err(),
        with_file(table("id,time,state", "1,a"), |path| fit(path, &FitOptions::new(), &options)).unwrap_err(),
    ];
    assert_eq!(errors.map(|error| error.kind()), [ErrorKind::Limit; 5]);
}

#[test]
fn no_short_jumble_of_cells_causes_a_panic() {
    let pieces = [
        "\n",
        "\n",
        "\n",
        "\r",
        ",",
        ",",
        ",",
        ",",
        ";",
        " ",
        "\t",
        "\"",
        "a",
        "b",
        "é",
        "0",
        "1",
        "0.5",
        "1,300",
        "-",
        "#",
        "%",
        ":",
        "Total",
        "from,to",
        "state",
        "step",
        "id,time,state\n",
        "2024-01-31",
        "\u{a0}",
        "'=",
    ];
    let mut seed = 1u64;
    let mut below = |end: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 33) as usize % end
    };
    let layouts =
        [kstep_io::Layout::Matrix, kstep_io::Layout::Edges].map(|layout| ReadOptions::new().layout(layout));
    for _ in 0..3000 {
        let table: String = (0..below(24)).map(|_| pieces[below(pieces.len())]).collect();
        with_file(&table, |path| {
            let plain = ReadOptions::new();
            let chains =
                layouts.iter().chain([&plain]).map(|options| kstep_io::read_chain(path, options).err());
            let others = [read_reward(path, &plain).err(), fit(path, &FitOptions::new(), &plain).err()];
            for error in chains.chain(others).flatten() {
                assert!(error.to_string().contains("table.csv"), "{table:?}: {error}");
            }
        });
    }
}
