extends "../support/saves.gd"
## A level that is replaced after a load, visited again, or begun anew.

const Hamlet := preload("../fixtures/hamlet.gd")


## It has an id. Its `_ready` fills a crowd that is kept by a node farther down.
func camp(crowd_name = "Crowd"):
	var top = keep(made(Node3D.new(), {"name": "Camp"}), "camp")
	var pen = keep(add(made(Node3D.new(), {"name": "Pen"}), top))
	var crowd = add(made(LoamCrowd3D.new(), {"name": crowd_name}), pen)
	top.ready.connect(func(): crowd.add_agents([Vector3.ZERO, Vector3.RIGHT]))
	return add(top, add(made(Node.new(), {"name": "Run"})))


func test_what_happens_during_a_fade_is_not_in_the_level_that_follows():
	for is_overlapped in [false, true]:
		var zone = open_zone()
		await ticks(5)
		save()
		restore()
		zone.get_node("A").free()
		zone.get_node("B/Health").take_damage(500)
		spawn(zone, "late")
		await ticks(30)
		zone.queue_free()
		await ticks(0 if is_overlapped else 2000)
		zone = open_zone()
		await ticks(2)
		check_equal([labels(zone), zone.get_node("B/Health").health], [["a", "b"], 100.0])
		zone.free()


func test_play_after_a_load_counts_once_another_level_has_come_or_the_fade_is_over():
	for is_travel in [true, false]:
		LoamSave.new_game()
		var zone = open_zone()
		await ticks(5)
		save()
		restore()
		zone.get_node("A").free()
		await ticks(5 if is_travel else 700)
		zone.free()
		if is_travel:
			add(made(Node3D.new(), {"scene_file_path": "res://elsewhere.tscn"}))
		zone = open_zone()
		await ticks(2)
		check_equal(labels(zone), ["b"])
		zone.free()


func test_a_new_game_puts_back_what_no_persistent_node_covers():
	var bag = add(LoamInventory.new())
	var door = add(LoamDoor3D.new())
	bag.add_item(&"map")
	await ticks(2)
	bag.add_item(&"coin", 4)
	door.open()
	LoamSave.new_game()
	check_equal([bag.get_count(&"map"), bag.get_count(&"coin"), door.is_open], [1, 0, false])


func test_an_autoload_with_health_is_no_passing_enemy():
	use_setting("autoload/Party", "*res://party.gd")
	var party = made(Node.new(), {"name": "Party"})
	var health = add(LoamHealth.new(), party)
	afterwards(add(party, tree.root).free)
	await ticks(2)
	health.take_damage(500)
	LoamSave.new_game()
	check_equal(health.health, 100.0)


func test_a_new_game_sends_home_what_a_load_took_out_of_its_zone():
	var game = add(Hamlet.new())
	await game.play()
	save()
	game.free()
	restore()
	game = add(Hamlet.new())
	await ticks(5)
	LoamSave.new_game()
	await ticks(2)
	var zone = game.put(load(ZONE).instantiate(), "Zone")
	await ticks(2)
	check_equal([labels(game.get_node("Hand")), labels(zone)], [[], ["a", "b"]])
	check_equal(zone.get_node("B").position, Vector3(3, 0, 0))


func test_a_crowd_is_as_it_was_left_on_a_visit_under_any_name_and_as_it_began_in_a_new_game():
	var top = camp()
	await ticks(5)
	top.get_node("Pen/Crowd").add_agent(Vector3.ONE)
	save()
	top.get_parent().free()
	restore()
	var crowd = camp("Herd").get_node("Pen/Herd")
	await ticks(2)
	check_equal(crowd.get_agent_count(), 3)
	LoamSave.new_game()
	check_equal(crowd.get_agent_count(), 2)


func test_what_is_dropped_in_a_level_with_persistent_nodes_is_there_on_the_next_visit():
	# The demo's tests register pickups by this name, which would keep them anyway.
	LoamSave.register_scene(load(CRATE), "pickup")
	var visit = func():
		var zone = load(ZONE).instantiate()
		zone.get_node("Persistent").free()
		return add(zone)
	var zone = visit.call()
	await ticks(5)
	LoamPickup3D.drop(zone, &"key", 1, Vector3.UP * 9)
	zone.free()
	zone = visit.call()
	await ticks(2)
	check_equal(zone.get_children().filter(func(it): return it is LoamPickup3D).size(), 1)


func test_what_a_level_spawns_as_it_starts_stays_destroyed_on_the_next_visit():
	var visit = func():
		LoamSave.register_scene(load(CRATE), "crate")
		var zone = load(ZONE).instantiate()
		zone.ready.connect(spawn.bind(zone, "guard"))
		return add(zone)
	var zone = visit.call()
	await ticks(5)
	zone.get_child(-1).free()
	zone.free()
	zone = visit.call()
	await ticks(2)
	check_equal(labels(zone), ["a", "b"])


func test_lambdas_hear_what_a_load_brings_back_once_each():
	var zone = open_zone()
	var heard = []
	zone.get_node("A").rang.connect(func(): heard.append("plain"))
	zone.get_node("A").rang.connect(func(): heard.append("second"))
	var listener = add(
		Props.script("extends Node\nvar count = 0\nfunc hear(it): it.connect(func(): count += 1)").new()
	)
	listener.hear(zone.get_node("A/Health").died)
	await ticks(5)
	save()
	for turn in 2:
		zone.get_node("A").free()
		restore()
	zone.get_node("A").rang.emit()
	zone.get_node("A/Health").take_damage(500)
	check_equal([heard, listener.count], [["plain", "second"], 1])


func test_a_level_that_comes_late_under_a_persistent_node_is_no_cause_for_a_warning():
	var build = func(main):
		return add(made(LoamDoor3D.new(), {"name": "Door"}), add(made(Node3D.new(), {"name": "Level"}), main))
	var main = add(thing())
	build.call(main).open()
	save()
	main.get_node("Level").free()
	LoamSave.new_game()
	restore()
	await ticks(30)
	var door = build.call(main)
	await ticks(2)
	check(door.is_open, "the door is shut")


func test_a_character_walks_on_as_it_did():
	var body = add(made(Props.character(), {"name": "Walker", "desired_velocity": Vector3.FORWARD}))
	await ticks(2)
	save()
	body.desired_velocity = Vector3.RIGHT
	restore()
	check_equal(body.desired_velocity, Vector3.FORWARD)
