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


func test_one_save_covers_everything_in_place_and_in_a_scene_that_comes_later():
	var game = open_game()
	await game.play()
	save()
	await ticks(100)
	LoamSave.reset()
	GameClock.reset()
	restore()
	game.verify(self)
	game.free()
	LoamSave.reset()
	GameClock.reset()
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
	var node = add(thing())
	node.value = 5
	save()
	node.value = 6
	var heard = []
	listen(GameClock.time_set, func(): heard.append(node.value))
	node.get_node("Persistent").restored.connect(func(): heard.append(LoamSave.save_game(path)))
	check_logs("under way", restore)
	check_equal([heard, LoamSave.get_error_message()], [[ERR_BUSY, 5], ""])
