//! Leaves room in the macOS library's header for the signature that an export adds.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "macos") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-headerpad_max_install_names");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
