extends "../support/online.gd"

const SECRET := "a key for tests that is long enough"


func test_two_games_walk_the_same_hills_and_a_late_one_is_not_corrected():
	var server = await serve(["--seed", "4611686018427387905"])
	var proxy = proxy_to(server, {"delay": 0.15})
	var terrain = add(Props.terrain())
	var own = await join(client(), proxy.get_port())
	check_equal([own.get_meta("joined"), terrain.world_seed], [[(1 << 62) + 1], (1 << 62) + 1], "the seeds")
	var project = ProjectSettings.globalize_path("res://")
	var arguments = [
		"--headless", "--path", project, "-s", "tests/programs/wanderer.gd", "--", url_of(server.port)
	]
	var other = start(OS.get_executable_path(), arguments)
	await until(func(): return own.get_players().size() == 2, "company")
	var id = own.get_players().keys().max()
	var body = own.character
	var start = body.position
	var heights = []
	var facings = []
	var grounds = []
	for turn in 10:
		body.desired_velocity = Vector3(2, 0, 6).rotated(Vector3.UP, sin(turn))
		if turn % 4 == 1:
			body.jump()
		await each_tick(
			0.5, func(): heights.append(body.position.y - terrain.height_at(body.position.x, body.position.z))
		)
		grounds.append(terrain.height_at(body.position.x, body.position.z))
		facings.append(-own.get_body(id).basis.z.x)
	check(
		flat_distance(start, body.position) > 15 and grounds.max() - grounds.min() > 0.3,
		"it is at %s" % body.position
	)
	check(
		heights.min() > -0.01 and heights.max() > 0.7,
		"it was from %s to %s over the hills" % [heights.min(), heights.max()]
	)
	var worst = (own.get_meta("corrected") + [0.0]).max()
	print("The worst correction under 150 ms each way was %.4f m." % worst)
	check(worst < 0.01, "it was corrected by %s m" % worst)

	var facts = JSON.parse_string(await read_from(other.stderr, r"facts (.*)\n"))
	var feet = Vector3(facts.feet[0], facts.feet[1], facts.feet[2])
	check_equal(int(facts.id), id, "the other's id")
	check_near(own.get_body(id).position, feet, 0.01, "the other's place")
	check_near(terrain.height_at(feet.x, feet.z), facts.ground, 1e-4, "the ground under it")
	check(facts.worst < 0.01 and feet.x - start.x > 6 and facings.max() > 0.99, "the other has %s" % facts)
	check_near(
		GameClock.total_seconds - 30 * Time.get_unix_time_from_system(), facts.clock, 30 * 0.75, "the clock"
	)
	check(own.get_body(id).get_node("Plate").text.begins_with("Anon-"), "its name plate")


func test_a_stall_is_corrected():
	var proxy = proxy_to(await serve())
	var own = await join(client(), proxy.get_port())
	own.character.desired_velocity.z = 5
	await each_tick(0.3)
	proxy.is_stalled = true
	await each_tick(1.5)
	proxy.is_stalled = false
	await until(func(): return own.get_meta("corrected").any(func(it): return it > 0.5), "a correction")


func test_a_script_cannot_move_the_player_or_speed_it_up():
	var own = await join(client(), (await serve()).port)
	var start = own.character.position
	own.character.teleport(Vector3(300, 50, 0))
	await ticks(2)
	check_near(own.character.position, start, 0.001, "its place")
	add(Props.camera(Vector3.ZERO)).rotation = Vector3(-1, PI / 2, 0)
	own.walk(Vector2.UP, 1000)
	var speeds = []
	await each_tick(0.5, func(): speeds.append(own.character.velocity.x))
	check_near(speeds.min(), -9.0, 0.01, "its speed along the camera's view")
	own.close()
	own.character.teleport(Vector3(300, 50, 0))
	await ticks(2)
	check(own.character.position.x > 250, "it is still held")


func test_the_clock_leaps_for_a_late_joiner_and_never_runs_backwards():
	var world = temporary_file('{"clock": {"start_seconds": 40000, "time_scale": 60}}'.to_utf8_buffer())
	var sets = []
	listen(GameClock.time_set, func(): sets.append(GameClock.hour))
	var own = await join(client(), (await serve(["--world", world])).port)
	await ticks(3)
	check_equal(sets, [11], "the hours that it was set to")
	check_equal([GameClock.hour, GameClock.time_scale], [11, 60.0], "the hour and the speed")
	var lead = func(): return GameClock.total_seconds - 0.06 * Time.get_ticks_msec()
	var usual = lead.call()
	GameClock.advance(60)
	var times = []
	await each_tick(3, func(): times.append(GameClock.total_seconds))
	check(range(1, times.size()).all(func(it): return times[it] >= times[it - 1]), "it went back")
	await until(func(): return absf(lead.call() - usual) < 20, "the host's time again")
	own.close()


func test_it_comes_back_as_the_same_guest_and_outlasts_a_restart():
	var server = await serve()
	var proxy = proxy_to(server)
	var own = await join(client(), proxy.get_port())
	own.character.desired_velocity.z = 6
	await each_tick(1.5)
	own.character.desired_velocity.z = 0
	await each_tick(0.5)
	var before = [own.get_players().values(), own.character.position]
	proxy.cut()
	await until(func(): return own.get_meta("joined").size() == 2 and own.get_players(), "a second joining")
	check_equal(own.get_players().values(), before[0], "the names")
	check_near(own.character.position, before[1], 0.5, "its place")
	stop(server)
	await until(func(): return own.get_meta("disconnected").size() >= 3, "a failed try")
	check_equal([own.get_player_id(), own.get_players().size()], [0, 0])
	await serve([], server.port)
	await until(func(): return own.get_meta("joined").size() == 3, "a third joining")
	check_equal(own.get_meta("rejected"), [])


func test_it_joins_through_tls_and_stays_while_the_tree_is_paused():
	var key = Crypto.new().generate_rsa(2048)
	var certificate = Crypto.new().generate_self_signed_certificate(
		key, "CN=localhost,O=Loam,C=GB", "20200101000000", "20990101000000"
	)
	var proxy = proxy_to(await serve(), {"tls": TLSOptions.server(key, certificate)})
	var own = client({"tls_options": TLSOptions.client(certificate, "localhost")})
	afterwards(func(): tree.paused = false)
	tree.paused = true
	own.connect_to_url(" wss://127.0.0.1:%d/\n" % proxy.get_port())
	await until(own.get_players, "a roster")
	own.close()
	proxy.free()


func test_pets_are_shown_refused_and_recalled():
	var server = await serve(["--max-pets", "2"])
	var own = await join(client(), server.port)
	var watcher = await join(client(), server.port)
	for index in 3:
		own.deploy_pet()
	await until(
		func(): return watcher.get_pets().size() == 2 and own.get_meta("notified"), "two pets and a refusal"
	)
	await each_tick(0.3)
	check("limit is 2" in own.get_meta("notified")[0], "the refusal")
	for id in watcher.get_pets():
		check(LoamClient.is_pet(id) and watcher.get_pets()[id] == own.get_player_id(), "pet %d" % id)
		check_equal(
			watcher.get_body(id).display_name, own.get_players()[own.get_player_id()], "its owner's name"
		)
		check_near(watcher.get_body(id).position, own.character.position, 5, "its place")
	own.recall_pets()
	await until(func(): return watcher.get_child_count(true) == 1, "only the player is left")


func test_the_owner_and_a_later_player_see_a_pets_chassis():
	var server = await serve()
	var settings = {"pet_scene": load("res://scenes/online/robot.tscn")}
	var own = await join(client(settings), server.port)
	check_logs("from 0 to 255", own.deploy_pet.bind(256))
	own.deploy_pet(2)
	await until(own.get_pets, "a pet")
	var pet = own.get_pets().keys()[0]
	for viewer in [own, await join(client(settings), server.port)]:
		await until(viewer.get_body.bind(pet), "its body")
		check_equal(viewer.get_body(pet).chassis, 2)


func token_for(player, life = 600):
	var safe = func(bytes):
		return Marshalls.raw_to_base64(bytes).replace("+", "-").replace("/", "_").rstrip("=")
	var claims = {"name": player, "exp": int(Time.get_unix_time_from_system()) + life}
	var text = ".".join(
		[{"alg": "HS256"}, claims].map(func(it): return safe.call(JSON.stringify(it).to_utf8_buffer()))
	)
	var hash_type = HashingContext.HASH_SHA256
	return (
		text
		+ "."
		+ safe.call(Crypto.new().hmac_digest(hash_type, SECRET.to_utf8_buffer(), text.to_utf8_buffer()))
	)


func test_a_token_needs_tls_and_may_be_renewed_while_reconnecting():
	var arguments = ["--jwt-key-file", temporary_file(SECRET.to_utf8_buffer())]
	var server = await serve(arguments)
	var own = client({"token": token_for("Ada")})
	# This reaches the loopback address, and is not written as one.
	var elsewhere = "ws://0.0.0.0:%d" % server.port
	own.connect_to_url(elsewhere)
	await until(own.get_meta.bind("rejected"), "a refusal")
	own.allows_unencrypted_token = true
	own.connect_to_url(elsewhere)
	await until(own.get_players, "a roster")
	own.token = token_for("Ada", -60)
	stop(server)
	await serve(arguments, server.port)
	await until(func(): return "The sign-in token has expired." in own.get_meta("disconnected"), "an expiry")
	own.token = token_for("Ada")
	await until(own.get_players, "a second roster")
	check_equal(own.get_meta("rejected"), ["A sign-in token is sent only to a wss:// address."])


func test_a_token_gives_a_name_that_stays_text_or_is_refused_for_good():
	var server = await serve(["--jwt-key-file", temporary_file(SECRET.to_utf8_buffer())])
	var own = await join(client({"token": token_for("[b]Zoë %s")}), server.port)
	var forger = await join(client({"token": token_for("Eve").left(-8) + "AAAAAAAA"}), server.port)
	await each_tick(1)
	check_equal(own.get_players().values(), ["[b]Zoë %s"])
	check_equal([forger.get_meta("rejected").size(), forger.get_meta("disconnected")], [1, []])


func test_a_handler_or_a_remote_body_may_free_the_client():
	var server = await serve()
	await join(client(), server.port)
	var first = client()
	first.joined.connect(func(_seed): first.queue_free())
	var body = Node3D.new()
	body.set_script(
		Props.script("extends Node3D\nfunc _ready(): get_parent().close(); get_parent().queue_free()")
	)
	var second = client({"player_scene": PackedScene.new()})
	second.player_scene.pack(body)
	body.free()
	var both = [weakref(first), weakref(second)]
	[first, second].map(func(it): return it.connect_to_url(url_of(server.port)))
	await until(func(): return both.all(func(it): return it.get_ref() == null), "both are gone")


func test_a_body_that_a_script_frees_stays_gone():
	var own = await join(client(), (await serve()).port)
	own.deploy_pet()
	await until(func(): return own.get_child_count(true) == 1, "a pet")
	own.get_child(0, true).free()
	await ticks(5)
	check_equal([own.get_body(own.get_pets().keys()[0]), own.get_child_count(true)], [null, 0])


func test_a_later_terrain_the_clock_and_the_pace_are_held_to_the_servers():
	var own = await join(client(), (await serve(["--seed", "7"])).port)
	var terrain = add(Props.terrain())
	made(GameClock, {"paused": true, "time_scale": 300.0})
	afterwards(func(): Engine.time_scale = 1.0)
	Engine.time_scale = 2.0
	own.character.desired_velocity.x = 1
	await ticks(3)
	var start = own.character.position.x
	await ticks(6)
	check_equal([terrain.world_seed, GameClock.rate()], [7, 1.0])
	check_near(own.character.position.x - start, 0.1, 0.001, "its travel in six ticks")
