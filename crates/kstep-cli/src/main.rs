//! The `kstep` command.

fn main() -> std::process::ExitCode {
    kstep_cli::run(std::env::args_os()).into()
}
