extends "../support/crawl.gd"
## What saves keep of a dungeon and its furnishings.


func level(plan_seed, is_persistent = false):
	var top = made(Node3D.new(), {"name": "Level", "scene_file_path": "res://level.tscn"})
	var dungeon = made(LoamDungeon3D.new(), {"name": "Dungeon", "furnishing_rules": [rule(ghoul())]})
	var settings = made(LoamDungeonSettings.new(), {"floors": 2, "room_count": 8, "keys": ["red", "blue"]})
	if is_persistent:
		dungeon.add_child(LoamPersistent.new())
	top.add_child(dungeon)
	top.ready.connect(func(): dungeon.plan = settings.generate(plan_seed))
	return add(top).get_node("Dungeon")


## Takes the first key, opens its door, kills two monsters and wounds a third.
func play(dungeon):
	var player = hero(dungeon.get_room_center(0), dungeon.get_parent())
	await ticks(5)
	var all = dungeon.get_furnishings()
	all.filter(func(it): return it.get("item") == &"red")[0].collect(player)
	check(all.filter(func(it): return it.get("key") == &"red")[0].unlock_with(player), "it stays locked")
	var monsters = all.filter(func(it): return it is LoamCharacter3D)
	monsters[1].queue_free()
	monsters[2].get_node("Health").take_damage(500)
	monsters[3].get_node("Health").take_damage(30)
	monsters[3].teleport(dungeon.get_room_center(5))
	await ticks(5)
	player.free()


func state_of(dungeon):
	var describe = func(it):
		var health = it.get_node_or_null("Health")
		var lock = [it.is_open, it.is_locked()] if it is LoamDoor3D else []
		return [it.name, it.position.snappedf(0.25), health.health if health else 0, lock]
	return [
		dungeon.plan.json.md5_text(), dungeon.get_explored_rooms(), dungeon.get_furnishings().map(describe)
	]


func test_a_load_puts_back_what_was_opened_taken_and_killed_in_either_direction():
	var dungeon = level(1)
	await ticks(5)
	var fresh = [state_of(dungeon), save()]
	await play(dungeon)
	var played = [state_of(dungeon), save()]
	check_equal(played[0][2].size(), fresh[0][2].size() - 2, "what is left")
	for state in [fresh, played, fresh]:
		restore(state[1])
		await ticks(3)
		check_equal(state_of(dungeon), state[0])


func test_a_save_brings_its_own_dungeon_to_a_level_that_has_generated_another():
	await check_that_a_save_brings_its_dungeon(false)


func test_a_save_brings_a_dungeon_that_has_its_own_persistent_node_too():
	await check_that_a_save_brings_its_dungeon(true)


func check_that_a_save_brings_its_dungeon(is_persistent):
	var dungeon = level(1, is_persistent)
	await play(dungeon)
	var played = state_of(dungeon)
	save()
	for is_restarted in [false, true]:
		dungeon.get_parent().free()
		LoamSave.new_game()
		if is_restarted:
			restore()
		dungeon = level(2, is_persistent)
		if not is_restarted:
			await ticks(5)
			restore()
		await ticks(3)
		check_equal(state_of(dungeon), played, "restarted: %s," % is_restarted)
		check_equal(Array(LoamSave.get_unclaimed()).filter(func(it): return "Hero" not in it), [])


func test_a_stored_save_opens_whole():
	restore("res://tests/fixtures/save_2_dungeon.json")
	var dungeon = level(2)
	await ticks(3)
	var loaded = state_of(dungeon)
	dungeon.get_parent().free()
	LoamSave.new_game()
	dungeon = level(1)
	await play(dungeon)
	check_equal(loaded, state_of(dungeon))


func test_a_new_plan_or_a_new_game_starts_afresh_and_leaves_nothing_in_saves():
	var dungeon = level(1)
	await ticks(5)
	var fresh = state_of(dungeon)
	var plan = dungeon.plan
	var size = FileAccess.get_size(save())
	await play(dungeon)
	LoamSave.new_game()
	await ticks(5)
	check_equal(state_of(dungeon), fresh, "in a new game,")
	await play(dungeon)
	for other in [LoamDungeonPlan.generate(5), LoamDungeonPlan.generate(6), plan]:
		dungeon.plan = other
		await ticks(5)
	check_equal(state_of(dungeon), fresh)
	check_near(FileAccess.get_size(save()), size, 300, "the size of a save")


func test_a_new_game_keeps_the_plan_and_a_drawn_plan_is_not_in_saves():
	var dungeon = level(1)
	await ticks(5)
	var plan = LoamDungeonPlan.generate(9)
	dungeon.plan = plan
	LoamSave.new_game()
	check_equal(dungeon.plan, plan)
	dungeon = house()
	dungeon.set_room_explored(2)
	await ticks(2)
	check("vault" not in FileAccess.get_file_as_string(save()), "the save holds the plan")
	dungeon.set_room_explored(2, false)
	dungeon.plan.rooms[0].height = 5
	restore()
	check_equal([dungeon.get_explored_rooms(), dungeon.plan.rooms[0].height], [PackedInt32Array([2]), 5.0])


func test_a_plain_or_a_renamed_furnishing_is_found_and_stays_gone():
	var renamed = Props.script("extends Node3D\nfunc _ready(): name = 'Goblin'")
	var rules = [rule(Props.packed(Node3D.new())), rule(Props.packed(renamed.new()))]
	var dungeon = house(rules)
	await ticks(3)
	check_equal(dungeon.get_furnishings(2).size(), 2)
	dungeon.get_furnishings(2).map(func(it): it.queue_free())
	await ticks(3)
	save()
	dungeon.free()
	LoamSave.new_game()
	restore()
	dungeon = house(rules)
	await ticks(3)
	check_equal([0, 2].map(func(room): return dungeon.get_furnishings(room).size()), [2, 0])


func test_a_key_that_a_load_brings_back_can_be_walked_into_again():
	var dungeon = house()
	var player = hero(Vector3(0, 0, -4))
	await ticks(5)
	var before = save()
	for attempt in 3:
		player.teleport(dungeon.get_furnishings(1)[0].position)
		await ticks(5)
		check_equal([dungeon.get_furnishings(1), player.get_node("Bag").get_count(&"brass")], [[], 1])
		player.teleport(Vector3(0, 0, -4))
		restore(before)
		await ticks(5)


func test_another_plans_json_starts_afresh():
	var dungeon = house()
	dungeon.set_room_explored(1)
	dungeon.plan.json = LoamDungeonPlan.generate(1).json
	check_equal(dungeon.get_explored_rooms(), PackedInt32Array())
