extends "../support/saves.gd"
## `LoamNetwork` with no peer. `tests/coop` has the rest.


func test_with_no_peer_it_spawns_one_player_where_it_is_and_requests_run_at_once():
	var level = add(load("res://tests/fixtures/coop/cellar.tscn").instantiate())
	var own = LoamNetwork.get_local_player()
	check_equal([own, own.global_position], [level.get_node("Network/Player"), Vector3(50, 0, 50)])
	check(own.is_in_group("player") and own.is_multiplayer_authority(), "it is not this machine's player")
	LoamNetwork.request(own, "score", [4])
	check_equal([own.score, LoamNetwork.is_client(), LoamNetwork.get_requester()], [4, false, own])
	check_logs("_request_fly", func(): LoamNetwork.request(own, "fly"))


func test_a_player_is_saved_with_no_set_up_and_is_new_when_its_level_starts_again():
	var network = add(LoamNetwork.new())
	LoamNetwork.get_local_player().teleport(Vector3(3, 0, 4))
	save()
	network.free()
	restore()
	network = add(LoamNetwork.new())
	check_equal(LoamNetwork.get_local_player().position, Vector3(3, 0, 4))
	await ticks(620)
	network.free()
	add(LoamNetwork.new())
	check_equal(LoamNetwork.get_local_player().position, Vector3.ZERO)


func test_mistakes_are_named():
	var scene = PackedScene.new()
	scene.pack(stage)
	var first = check_logs(
		"must be a LoamCharacter3D", add.bind(made(LoamNetwork.new(), {"player_scene": scene}))
	)
	check_logs("has one already", add.bind(LoamNetwork.new()))
	check_equal([first.get_child_count(), LoamNetwork.get_players()], [0, []])
