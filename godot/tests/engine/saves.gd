extends "../support/saves.gd"
## What a save holds.

const Everything := preload("../fixtures/everything.gd")


## Where the fixture's paths lead.
func open_game():
	stage.name = "Stage"
	return add(Everything.new())


func test_every_plain_type_comes_back_bit_for_bit():
	var node = add(thing())
	var seen = {}
	for value in Everything.values():
		seen[typeof(value)] = true
		node.value = value
		save()
		node.value = "other"
		restore()
		check_equal(var_to_bytes(node.value), var_to_bytes(value), "the bytes of " + var_to_str(value))
	check_equal(seen.size(), TYPE_MAX - 4, "types, which are all but objects, callables, signals and RIDs")


func test_the_format_1_fixture_opens_whole():
	var game = open_game()
	restore("res://tests/fixtures/save_1.json")
	game.verify(self)


func test_the_format_2_fixture_opens_whole():
	var game = add(load("res://tests/fixtures/hamlet.gd").new(), tree.root)
	afterwards(game.free)
	restore("res://tests/fixtures/save_2.json")
	await ticks(10)
	game.verify(self)


func test_one_save_covers_everything_in_place_and_in_a_scene_that_comes_later():
	var game = open_game()
	await game.play()
	save()
	await ticks(100)
	LoamSave.new_game()
	restore()
	game.verify(self)
	game.free()
	LoamSave.new_game()
	restore()
	GameClock.auto_advance = false
	game = open_game()
	await ticks(1)
	game.verify(self)


func test_state_that_no_persistent_covers_survives_a_reload_straight_after_loading():
	var build = func(): return add(made(LoamInventory.new(), {"name": "Bag"}))
	var bag = build.call()
	bag.add_item("nail", 3)
	save()
	restore()
	bag.free()
	bag = build.call()
	await ticks(3)
	check_equal(bag.get_count("nail"), 3)
	bag.free()
	bag = build.call()
	await ticks(3)
	check_equal(bag.get_count("nail"), 0, "what a later one has")


func test_a_fight_goes_on_from_a_save_as_it_did_the_first_time():
	add(Props.ground())
	var victim = player(Vector3(0, 0, -9))
	var brain = monster(Vector3.ZERO, {"fighting_style": style(LoamFightingStyle.KIND_CASTER)})
	keep(brain.get_parent(), "monster")
	var jumper = add(keep(Props.character(Vector3.RIGHT * 9), "jumper"))
	await ticks(80)
	jumper.jump()
	await ticks(10)
	save()
	var runs = []
	for turn in 2:
		victim.taken.clear()
		await ticks(15)
		var height = snappedf(jumper.position.y, 0.001)
		await ticks(285)
		runs.append([victim.taken.duplicate(), snappedf(brain.mana, 0.1), height])
		restore()
	check_equal(runs[1], runs[0])
	check(runs[0][0].size() >= 2 and runs[0][2] > 0.9, str(runs))


func test_typed_arrays_childrens_properties_and_cooldowns_in_a_dictionary():
	var node = add(thing("thing", ["numbers", "other", "Child:visible"]), Node3D.new())
	var child = add(made(Node3D.new(), {"name": "Child", "visible": false}), node)
	add(node.get_parent())
	var fire = LoamCooldown.new()
	node.numbers.append(7)
	node.other = {"fire": fire}
	fire.start(50)
	save()
	child.show()
	node.numbers.clear()
	fire.start(0)
	restore()
	check_equal([node.numbers, child.visible, fire.remaining], [[7], false, 50.0])


func test_handlers_hear_of_a_load_once_it_is_whole_and_cannot_start_another_inside_it():
	var zone = open_zone()
	spawn(zone, "spawned")
	save()
	var heard = []
	listen(GameClock.time_set, func(): heard.append(labels(zone)))
	zone.get_node("Persistent").restored.connect(func(): heard.append(labels(zone)))
	zone.get_child(-1).free()
	zone.get_node("A/Health").take_damage(1)
	zone.get_node("A/Health").changed.connect(func(): heard.append(LoamSave.load_game(path)))
	check_logs("under way", restore)
	await ticks(2)
	check_equal(heard, [ERR_BUSY, ["a", "b", "spawned"], ["a", "b", "spawned"]])


func test_a_load_in_a_handler_ends_the_damage_that_was_under_way():
	var health = add(LoamHealth.new(), add(Props.ground()))
	var shots = add(LoamProjectiles3D.new())
	var deaths = []
	save()
	health.died.connect(deaths.append.bind(1))
	health.damaged.connect(func(_amount, _source): return health.is_dead() and restore())
	for index in 5:
		shots.fire(Vector3.UP, Vector3.DOWN * 99, 9, 60)
	await ticks(3)
	check_equal([health.health, deaths], [100.0, []])


func test_a_save_in_a_handler_holds_the_whole_choice_and_the_whole_pickup():
	var dialogue = add(made(LoamDialogue.new(), {"file": "res://tests/fixtures/ferry.json"}))
	dialogue.event.connect(func(_name): save())
	LoamDialogue.set_flag("coins", 6)
	dialogue.start("fare")
	dialogue.choose(0)
	restore()
	check_equal([dialogue.get_line_id(), LoamDialogue.get_flag("coins")], ["again", 3])
	var bag = add(LoamInventory.new())
	var coin = add(keep(made(LoamPickup3D.new(), {"item": &"coin"}), "coin"))
	bag.changed.connect(save, CONNECT_ONE_SHOT)
	coin.collect(stage)
	await ticks(2)
	restore()
	check_equal([bag.get_count("coin"), stage.get_child_count()], [1, 2])


func test_a_body_sets_off_no_area_at_the_place_that_a_load_takes_it_from():
	var body = add(keep(Props.box(Vector3.ZERO, Vector3.ONE, CharacterBody3D.new()), "body"))
	save()
	body.position.x = 9
	await ticks(3)
	restore()
	var entered = []
	add(Props.box(Vector3.RIGHT * 9, Vector3.ONE, Area3D.new())).body_entered.connect(entered.append)
	await ticks(4)
	check_equal(entered, [])


func test_ai_nodes_find_the_spawned_things_that_they_named():
	var build = func():
		var actor = keep(made(Node3D.new(), {"name": "Actor"}), "actor")
		tree_of(bt("Wait"), true, actor).name = "Tree"
		sentry({"name": "Brain"}, actor)
		var zone = load(ZONE).instantiate()
		add(actor, zone)
		return add(zone)
	LoamSave.register_scene(load(CRATE), "crate")
	var zone = build.call()
	zone.get_node("Actor/Tree").blackboard.goal = spawn(zone, "goal")
	zone.get_node("Actor/Brain").target = zone.get_child(-1)
	zone.free()
	zone = build.call()
	await ticks(1)
	var found = [zone.get_node("Actor/Tree").blackboard.goal, zone.get_node("Actor/Brain").target]
	check_equal(found, [zone.get_child(-1), zone.get_child(-1)])


func test_what_an_interrupted_action_writes_does_not_outlast_a_load():
	var leaf = action()
	var runner = tree_of(leaf)
	leaf.on_interrupt = func(): runner.blackboard.interrupted = true
	save()
	runner.tick(0.1)
	restore()
	check_equal([leaf.events[-1], runner.blackboard], ["interrupt", {}])


func test_a_later_version_of_the_game_may_give_a_scene_a_second_name_and_a_parent_a_persistent():
	var zone = open_zone()
	var shelf = add(made(Node3D.new(), {"name": "Shelf"}), zone)
	spawn(shelf, "old")
	save()
	zone.free()
	LoamSave.register_scene(load(CRATE), "former crate")
	restore(forged('"scene":"crate"', '"scene":"former crate"'))
	shelf = add(keep(made(Node3D.new(), {"name": "Shelf"}), "shelf"), open_zone())
	await ticks(2)
	check_equal(labels(shelf), ["old"])
