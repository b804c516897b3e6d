extends "../support/saves.gd"
## What a save holds of a level with no set-up, whenever it is made and however the level comes back.

const Hamlet := preload("../fixtures/hamlet.gd")


func level():
	var top = made(Node3D.new(), {"name": "Level"})
	top.add_child(made(LoamInventory.new(), {"name": "Bag"}))
	top.add_child(made(LoamDoor3D.new(), {"name": "Door"}))
	top.add_child(made(LoamPickup3D.new(), {"name": "Gem", "item": &"gem"}))
	return top


func played():
	var top = add(level())
	await ticks(5)
	top.get_node("Door").open()
	top.get_node("Gem").collect(top)
	LoamPickup3D.drop(top, &"key", 1, Vector3.ZERO)
	await ticks(2)
	return top


func state_of(top):
	var items = top.get_children().filter(func(it): return it is LoamPickup3D).map(func(it): return it.item)
	return [top.get_node("Bag").get_count(&"gem"), top.get_node("Door").is_open, items]


func check_comes_back(wanted = [1, true, [&"key"]]):
	var top = add(level())
	await ticks(3)
	check_equal(state_of(top), wanted)
	return top


func test_everything_of_format_2_comes_back_in_place_and_in_a_new_level():
	var game = add(Hamlet.new())
	await game.play()
	save()
	await ticks(30)
	game.get_node("Door").close()
	game.get_node("Walker").steer(LoamSteering.FLEE, Vector3.ZERO)
	game.get_node("Crowd").add_agent(Vector3.ONE)
	game.get_node("Left").collect(game.get_node("Walker"))
	await ticks(2)
	restore()
	await ticks(10)
	game.verify(self)
	game.free()
	LoamSave.new_game()
	restore()
	game = add(Hamlet.new())
	await ticks(10)
	game.verify(self)


func test_loaded_state_waits_through_a_loading_screen_and_a_save_made_there():
	var top = await played()
	save()
	top.free()
	restore()
	await ticks(2000)
	save()
	restore()
	await check_comes_back()


func test_loaded_state_waits_while_the_old_level_fades_out():
	var top = await played()
	save()
	restore()
	await ticks(90)
	top.free()
	await ticks(30)
	await check_comes_back()


func test_a_save_from_a_menu_or_on_the_way_out_holds_the_level():
	for is_on_the_way in [false, true]:
		LoamSave.new_game()
		var top = await played()
		if is_on_the_way:
			top.tree_exiting.connect(save)
		top.queue_free()
		await ticks(30)
		if not is_on_the_way:
			save()
		LoamSave.new_game()
		restore()
		(await check_comes_back()).free()


func test_a_level_that_starts_again_with_no_load_starts_afresh_and_saving_changes_nothing():
	# The demo's tests register pickups by this name, which asks for them to be kept.
	LoamSave.register_scene(load(CRATE), "pickup")
	var top = await played()
	save()
	top.free()
	top = await check_comes_back([0, false, [&"gem"]])
	save()
	top.free()
	restore()
	await check_comes_back([0, false, [&"gem"]])


func test_a_save_in_a_handler_holds_the_whole_of_what_was_under_way():
	var victims = [1, 2].map(
		func(x): return add(made(Props.character(Vector3.RIGHT * x), {"name": "V%d" % x}))
	)
	var healths = victims.map(func(it): return add(made(LoamHealth.new(), {"name": "Health"}), it))
	var score = add(thing())
	healths.map(func(it): it.died.connect(func(): score.numbers.append(1)))
	score.get_node("Persistent").properties = ["numbers"]
	healths.map(func(it): it.damaged.connect(func(_amount, _source): return path or save()))
	var blast = add(made(LoamBlast3D.new(), {"damage": 9000}))
	await ticks(3)
	blast.detonate()
	await ticks(3)
	LoamSave.new_game()
	restore()
	check_equal([healths.map(func(it): return it.health), score.numbers], [[0.0, 0.0], [1, 1]])


func test_a_save_in_a_pickups_handler_holds_its_items_once():
	var top = add(level())
	await ticks(5)
	top.get_node("Bag").changed.connect(save, CONNECT_ONE_SHOT)
	top.get_node("Gem").collect(top)
	top.free()
	restore()
	await check_comes_back([1, false, []])


func test_a_save_that_is_asked_for_during_a_load_is_made_when_that_is_whole():
	var top = await played()
	var first = save()
	top.get_node("Door").close()
	top.get_node("Bag").add_item(&"gem")
	top.get_node("Door").opened.connect(save)
	restore(first)
	top.free()
	check(path != first, "no save was asked for")
	restore()
	await check_comes_back()


func test_a_crowd_walks_on_from_a_load_as_it_did_from_the_save():
	add(Props.ground())
	var crowd = add(made(LoamCrowd3D.new(), {"name": "Crowd"}))
	var route = PackedVector3Array([Vector3(2, 0, 0), Vector3(2, 0, 9)])
	var agent = crowd.add_agent(Vector3.ZERO)
	crowd.steer_agents([agent], LoamSteering.FOLLOW_PATH, route)
	await ticks(90)
	save()
	await ticks(30)
	var place = crowd.get_agent_position(agent)
	crowd.remove_agent(agent)
	restore()
	await ticks(30)
	check_near(crowd.get_agent_position(agent), place, 0.05)


func test_what_is_carried_out_is_not_doubled_when_its_zone_comes_after_a_load():
	var game = add(Hamlet.new())
	await game.play()
	save()
	game.free()
	restore()
	game = add(Hamlet.new())
	await ticks(5)
	var zone = game.put(load(ZONE).instantiate(), "Zone")
	await ticks(2)
	check_equal([labels(game.get_node("Hand")), labels(zone)], [["b"], ["a"]])


func test_a_save_names_its_level_and_never_a_menu():
	var zone = add(load(ZONE).instantiate(), tree.root)
	tree.current_scene = zone
	await ticks(2)
	zone.free()
	var menu = add(Control.new(), tree.root)
	tree.current_scene = menu
	save()
	menu.free()
	restore()
	check_equal(LoamSave.get_saved_scene(), ZONE)
	restore(forged('"scene":"%s"' % ZONE, '"scene":"user://mod.tscn"'))
	check_equal(LoamSave.get_saved_scene(), "")
