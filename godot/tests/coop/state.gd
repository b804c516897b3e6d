extends "../support/coop.gd"
## What every peer has of the host's game, and the signals that each hears.

const ENEMY := preload("../fixtures/coop/enemy.tscn")


func pickups():
	var all = level.find_children("", "LoamPickup3D", true, false)
	return all.map(func(it): return [String(it.name), it.item, it.count])


func test_a_death_and_its_loot_happen_once_on_each_peer():
	await start_badly(3)
	var health = level.get_node("Enemy/Health")
	var seen = []
	health.damaged.connect(
		func(amount, source): seen.append([amount, source, LoamDamage.current().damage_type])
	)
	health.died.connect(func(): seen.append(health.health))
	var all = await players()
	if is_host:
		LoamHealth.deal_damage(level.get_node("Enemy"), 500, all[2], &"fire")
	await settle()
	check_equal([seen, level.has_node("Enemy")], [[[100.0, all[2], &"fire"], 0.0], false])
	check_equal((await agreed(pickups())).size(), 2)
	await finish()


func test_plates_doors_and_lasers_signal_once_on_each_peer():
	await start_badly(3)
	for name in ["Plate:pressed", "Plate:released", "Door:opened", "Lasers:tripped"]:
		record(Signal(level.get_node(name.get_slice(":", 0)), name.get_slice(":", 1)))
	var guest = (await players())[1]
	for place in [Vector3(20, 0, -20), Vector3(40, 0, -20)]:
		if is_host:
			guest.teleport(place)
		await settle()
	check_equal(["pressed", "released", "opened"].map(count), [1, 1, 1])
	check_equal([heard.tripped, guest.get_node("Health").health], [[[guest]], 90.0])
	await finish()


func test_a_blast_hurts_and_throws_on_every_peer():
	await start_badly(2)
	var guest = (await players())[1]
	record(level.get_node("Bomb").detonated)
	if is_host:
		guest.teleport(Vector3(78.5, 0, 0))
	await settle()
	level.get_node("Bomb").detonate(0.5)
	await settle(8)
	var places = await gather(level.get_node("Crate").position)
	check_near(places[me], places[0], 0.02, "the crate")
	check(places[0].x > 82.0 and await agreed(guest.get_node("Health").health) < 100.0, "nothing happened")
	check_equal(count("detonated"), 1)
	await finish()


func test_a_late_joiner_gets_the_present_state():
	await start_badly(3, {}, [2])
	var terrain = add(made(LoamTerrain3D.new(), {"name": "Land", "collision_layer": 2}), level)
	var scatter = add(made(LoamScatter3D.new(), {"name": "Trees", "collision_layer": 2}), terrain)
	var crowd = level.get_node("Crowd")
	await settle()
	if is_host:
		terrain.world_seed = 9
		await ticks(5)
		terrain.sculpt(Vector3(10, 0, 10), 6, -3)
		scatter.remove_item(scatter.find_items(Vector3.ZERO, 200)[0])
		GameClock.total_seconds = 50_000
		LoamDialogue.set_flag("quest", 3)
		level.get_node("Door").open()
		level.get_node("Key").collect(player)
		level.get_node("Enemy").free()
		player.score = 7
		add(made(ENEMY.instantiate(), {"title": "Boss", "position": Vector3(9, 0, 9)}), level)
		level.get_node("Enemy/Health").health = 40
		crowd.add_agents([Vector3(5, 0, 20), Vector3(8, 0, 20), Vector3(11, 0, 20)])
		crowd.set_agent_goal(2, Vector3(11, 0, 25))
		crowd.damage_agent(0, 99)
		crowd.damage_agent(1, 4)
	await settle(3)
	if me == 2:
		await join()
	await settle()
	if is_host:
		GameClock.paused = true
	await settle()
	var first = (await players())[0]
	var boss = level.get_node_or_null("Enemy")
	var state = [
		[terrain.world_seed, terrain.height_at(10, 10), scatter.get_removed_items(), GameClock.total_seconds],
		[LoamDialogue.get_flag("quest"), level.get_node("Door").is_open, pickups(), first.score],
		[
			first.get_node("Bag").get_count("key"),
			boss.title,
			boss.get_node("Health").health,
			boss.position.round()
		],
		[crowd.get_agent_count(), crowd.get_agent_health(1), crowd.get_agent_position(2).round()],
	]
	await agreed(state)
	check_equal(
		state.slice(1), [[3, true, [], 7], [1, "Boss", 40.0, Vector3(9, 0, 9)], [2, 6.0, Vector3(11, 0, 25)]]
	)
	check(
		state[0][0] == 9 and state[0][2].size() == 1 and state[0][3] > 50_000, "the land is %s" % [state[0]]
	)
	await finish()


func test_what_a_clients_scripts_change_is_put_back():
	await start(2)
	var first = (await players())[0]
	if me == 1:
		player.get_node("Health").health = 1
		player.get_node("Bag").add_item("gem", 5)
		level.get_node("Enemy/Health").take_damage(500)
		level.get_node("Key").count = 50
		level.get_node("Plate").free()
		add(ENEMY.instantiate(), level)
		add(made(ENEMY.instantiate(), {"name": "Own"}), level).add_to_group("loam_local")
		LoamDialogue.set_flag("quest", 3)
		GameClock.advance(90_000)
		first.score = 99
	await settle(4)
	var enemies = level.find_children("", "LoamCharacter3D", false, false).map(func(it): return it.name)
	check_equal(enemies, [&"Enemy"] if is_host else [&"Enemy", &"Own"])
	check_equal([player.get_node("Health").health, player.get_node("Bag").get_count("gem")], [100.0, 0])
	check_equal([pickups(), level.has_node("Plate"), first.score], [[["Key", &"key", 1]], true, 0])
	check_equal([LoamDialogue.get_flag("quest"), GameClock.day], [0, 1])
	await finish()


func test_a_brain_hunts_a_client_and_its_signals_reach_everyone():
	await start_badly(2)
	var guest = (await players())[1]
	var brain = add(made(LoamBrain3D.new(), {"name": "Brain", "roam_radius": 0.0}), level.get_node("Enemy"))
	record(brain.acted)
	if is_host:
		guest.teleport(Vector3(-30, 0, -6))
	await settle(6)
	var state = await gather(brain.state)
	check(state[0] == state[1] and brain.get_seen_target() == guest, "its states are %s" % [state])
	if is_host:
		brain.process_mode = Node.PROCESS_MODE_DISABLED
	await settle()
	check(
		await agreed(count("acted")) > 0 and await agreed(guest.get_node("Health").health) < 100.0, "no blow"
	)
	await finish()


func test_the_games_own_rpcs_and_synchronizers_work_over_websocket():
	uses_websocket = true
	await start(3, {}, [2])
	player.mood = "mood %d" % me
	await settle()
	if me == 2:
		await join()
	await settle()
	player.wave.rpc()
	await settle()
	var all = await players()
	check_equal(all.map(func(it): return it.mood), ["mood 0", "mood 1", "mood 2"])
	check(all.all(func(it): return it.waves == [it.get_multiplayer_authority()]), "a wave is missing")
	check_equal(tree.root.get_camera_3d(), player.get_node("Camera"))
	check_equal(all.map(LoamNetwork.is_remote), [me != 0, me != 1, me != 2])
	await finish()


func test_far_bodies_and_a_small_budget_slow_updates_but_lose_none():
	await start(2, {"bytes_per_second": 8000, "relevance_distance": 30.0})
	var crowd = level.get_node("Crowd")
	for index in 400 if is_host else 0:
		var start = Vector3(-140 + 14 * (index % 20), 0, 90 + 4 * (index / 20))
		crowd.set_agent_goal(crowd.add_agent(start), start + Vector3.RIGHT * 12.0)
	await settle()
	var before = LoamNetwork.get_statistics().bytes_sent
	await ticks(120)
	check(LoamNetwork.get_statistics().bytes_sent - before <= 16_000, "it is over its budget")
	await settle(12)
	var places = await gather(range(400).map(crowd.get_agent_position))
	check(range(400).all(func(it): return places[0][it].distance_to(places[1][it]) < 0.02), "one is astray")
	await finish()
