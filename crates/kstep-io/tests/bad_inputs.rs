//! Every file in `tests/bad` is refused with the message in the `.message` file beside it.
//!
//! The start of a name picks the reader. A folder is a model of several files, read from its
//! `m.tra`. Run with `BLESS=1` to write the messages anew.

use std::fs;
use std::path::Path;

use kstep::{Query, Question, Result};
use kstep_io::ReadOptions;

fn read(name: &str, path: &Path) -> Result<()> {
    let options = ReadOptions::new().max_memory(1 << 30);
    match name.split('-').next() {
        Some("map") => kstep_io::read_map(path, &options).map(drop),
        Some("raster") => kstep_io::read_raster(path, &options).map(drop),
        Some("reward") => kstep_io::read_reward(path, &options).map(drop),
        Some("log") => kstep_io::fit(path, &kstep_io::FitOptions::new(), &options).map(drop),
        // Row sums are checked by the first question.
        _ => kstep_io::read_chain(path, &options)?
            .ask(&Query::new(Question::At).start("all").steps(1))
            .map(drop),
    }
}

#[test]
fn bad_inputs_are_refused_with_their_messages() {
    let mut changed = Vec::new();
    for entry in fs::read_dir("tests/bad").unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if name.ends_with(".message") {
            continue;
        }
        let path = Path::new("tests/bad").join(&name);
        let Err(error) = read(&name, &if path.is_dir() { path.join("m.tra") } else { path }) else {
            changed.push(format!("{name} was accepted\n"));
            continue;
        };
        let message = format!("{:?}: {error}\n", error.kind()).replace("tests/bad/", "");
        let snapshot = format!("tests/bad/{name}.message");
        if std::env::var_os("BLESS").is_some() {
            fs::write(snapshot, message).unwrap();
        } else if fs::read_to_string(snapshot).ok().as_ref() != Some(&message) {
            changed.push(message);
        }
    }
    assert!(changed.is_empty(), "these differ from their snapshots:\n{}", changed.concat());
}
