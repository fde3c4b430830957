//! Converts tracker exports to JSON Lines: `cargo run -p example-convert -- FILE...`.

use std::error::Error;
use std::process::ExitCode;

use bugsift_reports::ReadOptions;

fn convert() -> Result<(), Box<dyn Error>> {
    let set = ReadOptions::new().load(std::env::args_os().skip(1))?;
    for warning in &set.summary.warnings {
        eprintln!("warning: {warning}");
    }
    eprintln!("{}", set.summary);
    Ok(bugsift_reports::write(std::io::stdout().lock(), &set.reports)?)
}

fn main() -> ExitCode {
    convert().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}
