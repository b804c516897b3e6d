use crate::support::{Server, wait_until};

#[test]
fn idle_sockets_shut_out_neither_the_health_check_nor_players() {
    rlimit::increase_nofile_limit(4096).unwrap();
    let server = Server::start(&["--max-players", "2"]);
    let mut early = server.guest();
    let _idle: Vec<_> =
        (0..2500).map(|index| if index % 5 == 0 { Ok(server.open()) } else { Err(server.dial()) }).collect();
    assert!(server.get("/healthz").starts_with("HTTP/1.1 200"));
    let mut late = server.guest();
    let now = late.snapshot().tick;
    while early.snapshot().tick < now {}
    assert!(server.metric("loam_dropped_total{reason=\"evicted\"}") > 0.0);
    assert_eq!(server.metric("loam_players"), 2.0);
}

#[test]
fn an_address_has_a_limit_and_only_a_trusted_proxy_can_name_it() {
    let server = Server::start(&[
        "--max-per-address",
        "1",
        "--trusted-proxy",
        "127.0.0.1",
        "--trusted-proxy",
        "10.0.0.0/8",
    ]);
    let held = ["192.0.2.1", "192.0.2.2", "2001:db8::1", "2001:db8:0:1::1", "", ""]
        .map(|it| server.join_for(it, "").unwrap());
    for same in
        ["192.0.2.1", "192.0.2.9, 192.0.2.1", "192.0.2.1, 10.1.1.1", "::ffff:192.0.2.1", "2001:db8::2"]
    {
        let refusal = (4000, "Too many players are connected from this address.".into());
        assert_eq!(server.join_for(same, "").err(), Some(refusal), "{same}");
    }
    drop(held);
    wait_until("the address is free", || server.join_for("192.0.2.1", "").is_ok());

    let server = Server::start(&["--max-per-address", "1"]);
    assert!([(); 2].map(|()| server.join_for("192.0.2.1", "")).iter().all(Result::is_ok));
}
