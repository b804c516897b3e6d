//! The manual's Rust.

#[expect(dead_code, reason = "it is only compiled")]
mod bounty;

#[test]
fn the_manuals_rules_are_those_that_compile() {
    let page = include_str!("../../../../../docs/server-game.md");
    assert!(page.contains(&format!("```rust\n{}```", include_str!("bounty.rs"))));
}
