extends "../support/ai.gd"
## What a LoamClient does with no server. The rest is in `tests/online`.


func exported(client):
	var path = temporary_file(PackedByteArray())
	check_equal(client.export_world(path), OK)
	return JSON.parse_string(FileAccess.get_file_as_string(path))


func test_a_bad_address_token_or_world_fails_at_once():
	var client = add(LoamClient.new())
	for url in ["", "ws://", "127.0.0.1:7777", "http://127.0.0.1/ws"]:
		check_equal(check_logs("is not an address", client.connect_to_url.bind(url)), ERR_INVALID_PARAMETER)
	var connect = client.connect_to_url.bind("ws://127.0.0.1:1")
	client.world_file = "res://nowhere.json"
	check_equal(check_logs("cannot read the world", connect), ERR_FILE_NOT_FOUND)
	client.world_file = temporary_file('{"seeds": 1}'.to_utf8_buffer())
	check_equal(check_logs("unknown field `seeds`", connect), ERR_PARSE_ERROR)
	client.token = "x".repeat(9000)
	check_equal(check_logs("token is longer", connect), ERR_INVALID_PARAMETER)
	check_logs("max_speed", func(): client.max_speed = NAN)
	check_logs("needs a character", client.walk.bind(Vector2.UP, 1))


func test_an_export_has_the_player_and_only_what_is_still_and_solid_to_it():
	var client = add(made(LoamClient.new(), {"max_speed": 4.0}))
	client.character = add(made(Props.character(Vector3(1, 2, 3)), {"jump_height": 2.0, "collision_mask": 5}))
	add(made(Props.ground(), {"collision_layer": 4}))
	add(made(Props.ground(), {"collision_layer": 2}))
	for body in [RigidBody3D.new(), AnimatableBody3D.new(), CharacterBody3D.new()]:
		add(Props.ground(), add(Props.box(Vector3.ZERO, Vector3.ONE, body)))
	var world = exported(client)
	check_equal([world.format, world.terrain, world.colliders.size()], [1.0, null, 1])
	check_equal([world.spawn, world.player.max_speed, world.player.jump_height], [[1.0, 2.0, 3.0], 4.0, 2.0])
	check_near(Vector2(world.player.radius, world.player.height), Vector2(0.4, 1.8), 1e-5, "its capsule")


func test_a_failed_export_leaves_the_last_file():
	var client = add(LoamClient.new())
	var path = temporary_file("before".to_utf8_buffer())
	client.character = add(made(Props.character(), {"jump_height": 500.0}))
	check_equal(check_logs("jump_height must be", client.export_world.bind(path)), ERR_INVALID_DATA)
	check_equal(FileAccess.get_file_as_string(path), "before")
