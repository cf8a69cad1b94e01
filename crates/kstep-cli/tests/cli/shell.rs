//! A scratch folder with the examples in it, and a shell that finds `kstep`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

pub(crate) fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub(crate) struct Shell(TempDir);

pub(crate) struct Outcome {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Shell {
    /// A stand-in for the repository's root, so that the files that commands write do not litter it.
    pub(crate) fn new() -> Self {
        let shell = Self(tempfile::tempdir().unwrap());
        fs::create_dir_all(shell.path("docs/images")).unwrap();
        fs::create_dir(shell.path("examples")).unwrap();
        for file in fs::read_dir(repository().join("examples")).unwrap().map(Result::unwrap) {
            if file.path().is_file() {
                fs::copy(file.path(), shell.path("examples").join(file.file_name())).unwrap();
            }
        }
        shell
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn command(&self, line: &str) -> Command {
        let binaries = Path::new(env!("CARGO_BIN_EXE_kstep")).parent().unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", line]).current_dir(&self.0).stdin(Stdio::null());
        command.env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()));
        command.env("TERM", "xterm-256color");
        for setting in ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "COLUMNS"] {
            command.env_remove(setting);
        }
        command
    }

    pub(crate) fn run(&self, line: &str) -> Outcome {
        let output = self.command(line).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { status: output.status.code().unwrap_or(-1), out, err }
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub(crate) fn out(&self, line: &str) -> String {
        let Outcome { status, out, err } = self.run(line);
        assert_eq!(status, 0, "{line}\n{err}");
        out
    }
}
