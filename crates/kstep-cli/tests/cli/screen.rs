//! What a person sees: the commands run on a pseudo-terminal of 80 columns.

use std::fs::File;
use std::io::Read;

use rustix::fs::{Mode, OFlags};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{Winsize, tcsetwinsize};

use crate::shell::Shell;

fn on_terminal(shell: &Shell, line: &str) -> String {
    let screen = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let terminal = rustix::fs::open(ptsname(&screen, Vec::new()).unwrap(), flags, Mode::empty()).unwrap();
    tcsetwinsize(&terminal, Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
    let mut child =
        shell.command(line).stdout(terminal.try_clone().unwrap()).stderr(terminal).spawn().unwrap();
    let mut shown = Vec::new();
    // Linux reports the end of a terminal's output as an error.
    let _ = File::from(screen).read_to_end(&mut shown);
    child.wait().unwrap();
    String::from_utf8(shown).unwrap().replace("\r\n", "\n")
}

#[test]
fn grids_and_tables() {
    let shell = Shell::new();
    let transcript = |question: &&str| {
        let shown = on_terminal(&shell, &format!("NO_COLOR=1 kstep {question} --quiet"));
        assert!(shown.lines().all(|line| line.chars().count() <= 80) && !shown.contains('\u{1b}'), "{shown}");
        format!("$ kstep {question}\n{shown}\n")
    };
    let questions = [
        "at --board 3 --from 0,0 --steps 0..2",
        "at --board 3 --from 0,0 --steps 1 --format text",
        "at --board 1e9 --piece wazir --from 1e8,5 --steps 1 --exact",
        "at --board ZxZ --piece wazir --from 0,0 --steps 2",
        "at --line 5 --from 2 --steps 2",
        "count --board 3x4 --piece king --one-based --each --steps 1,2",
        "lifetime --map examples/warehouse.txt --piece wazir --edge legal --each",
        "survive --board 8 --each --steps 5000",
        "survive --board 6x36 --piece king --each --steps 30",
        "survive --board 40x300 --piece king --each --steps 300",
        "at --board 1e9 --moves '0,0;1000,1000' --from 0,0 --steps 2",
        "fate --board 3 --from 0,0 --lost 1,2 --steps 2",
        "lump --board 1e9x999 --piece rook --to 5,5",
        "survive --board 3 --from 0,0 --steps 0..2 --plot curve.svg",
    ];
    insta::assert_snapshot!(questions.iter().map(transcript).collect::<String>());
}

#[test]
fn colour_is_for_terminals_that_want_it() {
    let shell = Shell::new();
    for line in ["kstep at --board 3 --from 0,0 --steps 1", "kstep --help", "kstep survive"] {
        assert!(on_terminal(&shell, line).contains('\u{1b}'), "{line}");
        assert!(!on_terminal(&shell, &format!("NO_COLOR=1 {line}")).contains('\u{1b}'), "{line}");
        assert!(!shell.run(&format!("{line} 2>&1")).out.contains('\u{1b}'), "{line}");
    }
}

#[test]
fn control_characters_in_names_are_spelled_out() {
    let shell = Shell::new();
    shell.write("odd.csv", "from,to,probability\nok,x\u{1b}[2Jy,0.5\nok,z\u{9b}\u{7}z,0.5\n");
    for options in ["", "--format csv", "--format json", "--lost 'q\u{1b}[2J'", "--steps '\u{7}'"] {
        let shown =
            on_terminal(&shell, &format!("NO_COLOR=1 kstep fate --chain odd.csv --from ok {options}"));
        assert!(shown.contains("\\u") && !shown.contains(['\u{1b}', '\u{9b}', '\u{7}']), "{shown:?}");
    }
}
