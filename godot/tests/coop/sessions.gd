extends "../support/coop.gd"
## Coming, going, saving and changing level.

const CELLAR := "res://tests/fixtures/coop/cellar.tscn"
const LOBBY := "res://tests/fixtures/coop/lobby.tscn"


func belongings(of):
	return [of.get_node("Bag").get_count("gem"), of.score, of.position.round()]


func reward(guest):
	if is_host:
		guest.get_node("Bag").add_item("gem", 2)
		guest.score = 5
		guest.teleport(Vector3(7, 0, 7))
	await settle()


func test_one_who_reconnects_has_their_character_and_nobody_else_gets_it():
	await start(3, {}, [2])
	await reward(LoamNetwork.get_players()[-1])
	if me == 1:
		await leave()
	await settle()
	check_equal(
		[LoamNetwork.get_players().size(), count("player_left"), count("host_left")],
		[1, int(me < 2), int(me == 1)]
	)
	for number in [2, 1]:
		if me == number:
			await join()
		await settle()
	var all = await players()
	check_equal([belongings(all[1]), belongings(all[2]).slice(0, 2)], [[2, 5, Vector3(7, 0, 7)], [0, 0]])
	await finish()


func test_the_hosts_save_holds_every_player_present_or_not():
	await start(2)
	await reward((await players())[1])
	var path = temporary_file([])
	if is_host:
		check_equal(LoamSave.save_game(path), OK)
		LoamNetwork.get_players()[1].get_node("Bag").remove_item("gem", 2)
		level.get_node("Key").collect(player)
	else:
		check_logs("only its host", func(): LoamSave.save_game(path))
	await settle()
	if is_host:
		LoamSave.load_game(path)
	await settle()
	check_equal([belongings((await players())[1]), level.has_node("Key")], [[2, 5, Vector3(7, 0, 7)], true])
	if me == 1:
		await leave()
	await settle()
	if is_host:
		LoamSave.save_game(path)
		LoamSave.new_game()
		LoamSave.load_game(path)
		tree.reload_current_scene()
	await settle()
	if me == 1:
		await join()
	await settle()
	check_equal(belongings((await players())[1]), [2, 5, Vector3(7, 0, 7)])
	await finish()


func test_a_change_of_level_takes_everybody_along():
	await start_badly(3, {}, [2])
	await reward(LoamNetwork.get_players()[-1])
	if is_host:
		tree.change_scene_to_file(CELLAR)
	await settle(2)
	if me == 2:
		await join()
	await settle()
	player.mood = "mood %d" % me
	await settle()
	var all = await players()
	check_equal([level.scene_file_path, belongings(all[1]).slice(0, 2)], [CELLAR, [2, 5]])
	check(all.all(func(it): return it.position.distance_to(Vector3(50, 0, 50)) < 2.0), "one is astray")
	check_equal(all.map(func(it): return it.mood), ["mood 0", "mood 1", "mood 2"])
	await finish()


func test_a_client_that_changes_its_own_scene_is_brought_back_or_waits_in_its_menu():
	await start_badly(2)
	await reward(LoamNetwork.get_players()[-1])
	for scenes in [[CELLAR], [LEVEL], [LOBBY, LEVEL]]:
		heard.erase("joined")
		for scene in scenes:
			if me == 1:
				tree.change_scene_to_file(scene)
			await settle(4)
			check(scene != LOBBY or LoamNetwork.get_players().size() == 1 - me, "it has a player")
		check_equal([level.scene_file_path, count("joined")], [LEVEL, me])
		check_equal(belongings((await players())[1]), [2, 5, Vector3(7, 0, 7)])
	await finish()


func test_only_others_see_a_first_person_player_as_a_capsule():
	await start(2, {"player_scene": load("res://addons/loam/players/first_person_player.tscn")})
	var has_body = func(it): return it.has_node("Placeholder") and it.get_node("Placeholder").visible
	check_equal((await players()).map(has_body), [me != 0, me != 1])
	await finish()


func test_everybody_follows_the_host_to_a_lobby_and_back():
	await start(2)
	for scene in [LOBBY, CELLAR]:
		if is_host:
			tree.change_scene_to_file(scene)
		await settle(2)
		check_equal(level.scene_file_path, scene)
	check_equal(LoamNetwork.get_players().size(), 2)
	await finish()


func test_a_late_joiner_starts_beside_a_host_below_the_spawn_and_finds_a_taken_coin_gone():
	await start(2, {}, [1])
	if is_host:
		network.position.y = 3.0
		level.get_node("Coin").queue_free()
	await settle()
	if me == 1:
		await join()
	await settle(2)
	var all = await players()
	check_near(all[0].position.distance_to(all[1].position), 1.5, 0.01)
	check(not level.has_node("Coin"), "the coin is back")
	await finish()


func test_a_host_that_leaves_is_signalled_and_the_game_goes_on_solo():
	await start(2)
	if is_host:
		tree.paused = true
	await settle()
	check(tree.paused, "it is not paused")
	if is_host:
		await leave()
		tree.paused = false
	await settle()
	check_equal([count("host_left"), LoamNetwork.get_players(), tree.paused], [me, [player], false])
	var before = player.position
	player.desired_velocity = Vector3.BACK * 3.0
	LoamHealth.deal_damage(level.get_node("Enemy"), 10)
	await ticks(60)
	check(player.position.z > before.z + 2.0 and player.is_multiplayer_authority(), "it does not walk")
	check_equal([level.get_node("Enemy/Health").health, level.get_node("Crate").freeze], [90.0, false])
	await finish()


func test_a_full_game_and_another_protocol_are_refused_in_words():
	await start(3, {"max_players": 2}, [2])
	if me == 2:
		connect_to_host()
		await until(func(): return count("rejected"), "a refusal")
		check_equal(
			[heard.rejected, count("host_left"), LoamNetwork.is_client()],
			[[["The server is full."]], 0, false]
		)
	await settle()
	if is_host:
		tree.root.get_node("LoamLink").rpc("_reliable", PackedByteArray([0, 76, 79, 65, 77, 99, 0]))
	await settle()
	check(me != 1 or "uses protocol 99" in heard.rejected[0][0], "it heard %s" % heard)
	await finish()


func test_a_client_that_sends_rubbish_or_floods_is_put_out_and_the_rest_play_on():
	await start(3)
	var link = tree.root.get_node("LoamLink")
	var dice = RandomNumberGenerator.new()
	dice.seed = 3
	var bytes = func():
		return PackedByteArray(
			[1] + range(dice.randi() % 40).map(func(_n): return dice.randi() % [4, 256][dice.randi() % 2])
		)
	if me == 1:
		player.desired_velocity = Vector3.BACK * 2.0
	for turn in 5:
		for message in [3000, 20][turn % 2] if me == 2 else 0:
			link.rpc_id(
				1, ["_reliable", "_unreliable"][message % 2], bytes.call() if message % 9 else {"a": 1}
			)
		if me == 2:
			await until(func(): return count("rejected") > turn, "a refusal")
			await join()
		await settle(0.5)
	check(
		me != 1 or (count("corrected") + count("rejected") == 0 and player.position.z > 4.0),
		"it heard %s" % heard
	)
	check_equal(LoamNetwork.get_players().size(), 3)
	await finish()
