//! The `monster-sim` command.

fn main() -> std::process::ExitCode {
    monster_sim::cli::main()
}
