use std::process::ExitCode;

use clap::Parser;
use loam_server::options::Options;
use tracing_appender::non_blocking::NonBlockingBuilder;

#[tokio::main]
async fn main() -> ExitCode {
    let options = Options::parse();
    // Lines are dropped if nothing reads them, where a plain write would stop the tick.
    let (log, _flush) = NonBlockingBuilder::default().buffered_lines_limit(8192).finish(std::io::stderr());
    tracing_subscriber::fmt().with_writer(log).with_target(false).with_max_level(options.log).init();
    match loam_server::serve(options).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("loam-server: {error}");
            ExitCode::FAILURE
        }
    }
}
