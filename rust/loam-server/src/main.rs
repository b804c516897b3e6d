use std::process::ExitCode;

use clap::Parser;
use loam_server::options::Options;

#[tokio::main]
async fn main() -> ExitCode {
    let options = Options::parse();
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_target(false)
        .with_max_level(options.log)
        .init();
    match loam_server::serve(options).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("loam-server: {error}");
            ExitCode::FAILURE
        }
    }
}
