fn main() -> std::process::ExitCode {
    loam_server::run(loam_server::StandardGame)
}
