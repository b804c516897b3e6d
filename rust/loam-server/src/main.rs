use std::process::ExitCode;

use clap::Parser;
use loam_server::Fallible;
use loam_server::options::Options;
use tracing_appender::non_blocking::NonBlockingBuilder;

fn run(options: Options) -> Fallible<()> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(loam_server::serve(options));
    // Dropping it would wait for a tick that has hung.
    runtime.shutdown_background();
    outcome
}

fn main() -> ExitCode {
    let options = Options::parse();
    // Lines are dropped if nothing reads them, where a plain write would stop the tick.
    let (log, _flush) = NonBlockingBuilder::default().buffered_lines_limit(8192).finish(std::io::stderr());
    tracing_subscriber::fmt().with_writer(log).with_target(false).with_max_level(options.log).init();
    match run(options) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("loam-server: {error}");
            ExitCode::FAILURE
        }
    }
}
