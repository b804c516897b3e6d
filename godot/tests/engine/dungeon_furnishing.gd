extends "../support/crawl.gd"
## A dungeon's furnishings, its locks and keys, and what saves keep of them.

const DOOR := preload("res://addons/loam/props/door.tscn")


func level(plan_seed):
	var top = made(Node3D.new(), {"name": "Level", "scene_file_path": "res://level.tscn"})
	var dungeon = made(LoamDungeon3D.new(), {"name": "Dungeon", "furnishing_rules": [rule(ghoul())]})
	var settings = made(LoamDungeonSettings.new(), {"floors": 2, "room_count": 8, "keys": ["red", "blue"]})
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


func test_rules_go_by_tag_and_count_and_stand_their_scenes_on_the_floor():
	var dungeon = house(
		[
			rule(crate(), {"tags": ["hall"], "min_count": 3}),
			rule(ghoul(), {"excluded_tags": ["hall", "vault"]})
		]
	)
	var kinds = func(room): return dungeon.get_furnishings(room).map(func(it): return it.get_class())
	check_equal(
		[0, 1, 2].map(kinds),
		[["StaticBody3D", "StaticBody3D", "StaticBody3D"], ["Area3D", "LoamCharacter3D"], []]
	)
	check_near(dungeon.get_furnishings(0)[0].position.y, 0.5, 0.001, "a crate whose origin is its middle")
	var places = dungeon.get_furnishings().map(func(it): return it.position)
	dungeon.furnishing_seed = 1
	check(places != dungeon.get_furnishings().map(func(it): return it.position), "the seed changes nothing")
	dungeon.furnishing_seed = 0
	check_equal(dungeon.get_furnishings().map(func(it): return it.position), places)


func test_a_solid_of_csg_gets_its_passage_too():
	var block = Props.packed(made(CSGBox3D.new(), {"size": Vector3(6, 2, 6), "use_collision": true}))
	check_equal(
		house([rule(block, {"placement": LoamDungeonFurnishing.PLACE_CENTER})]).get_furnishings(0), []
	)


func test_a_locked_door_opens_for_whoever_brings_its_key_and_for_nobody_else():
	var dungeon = house()
	var door = dungeon.get_door(2)
	var heard = []
	door.refused.connect(func(body): heard.append(["refused", body]))
	door.unlocked.connect(func(body): heard.append(["unlocked", body]))
	var player = hero(Vector3(0, 0, -3))
	door.open()
	await ticks(5)
	check(not player.is_reachable(Vector3(0, 0, -10)), "routes lead through it")
	await walk(player, Vector3(0, 0, -7.3))
	check_equal([heard, door.is_open], [[["refused", player]], false])
	await walk(player, dungeon.get_furnishings(1)[0].position)
	await walk(player, Vector3(0, 0, -7.3))
	check(await walk(player, dungeon.get_room_center(3)), "it did not get upstairs")
	check_equal([heard[1], player.get_node("Bag").get_count(&"brass")], [["unlocked", player], 1])


func test_a_door_may_use_up_a_key_that_comes_while_the_player_waits():
	var door = add(made(LoamDoor3D.new(), {"key": &"iron", "consumes_key": true}))
	var bag = hero(Vector3(0, 0, 1)).get_node("Bag")
	await ticks(20)
	bag.add_item(&"iron", 2)
	await ticks(40)
	check_equal([door.is_open, door.is_locked(), bag.get_count(&"iron")], [true, false, 1])


func test_a_door_that_a_rule_places_fits_and_lets_players_and_monsters_through():
	var dungeon = house([rule(DOOR, {"placement": LoamDungeonFurnishing.PLACE_DOORWAY})])
	check_equal([dungeon.get_door(1).size, dungeon.get_door(2).key], [Vector2(3, 2.5), &"brass"])
	var player = hero(Vector3(0, 0, -4))
	player.desired_velocity = Vector3.BACK * 3
	check(await walk(add(Props.character(Vector3(2, 0, -3))), Vector3(8, 0, -3)), "the monster is shut in")
	check(player.position.z > 0.5, "the player is shut in")


func test_a_rule_that_cannot_work_is_named_and_the_others_go_on():
	var rules = {
		"furnishing_rules[1] places nothing: it has no scene": rule(null),
		"not a Node3D": rule(Props.packed(Node.new())),
		"no 'key' property": rule(crate(), {"placement": LoamDungeonFurnishing.PLACE_LOCK}),
	}
	for words in rules:
		var dungeon = house([rule(crate()), rules[words]])
		check_equal(check_logs(words, func(): return dungeon.get_furnishings()).size(), 6)
		dungeon.free()


func test_an_edit_brings_back_nothing_that_has_gone_and_moves_only_its_own_rooms_furnishings():
	var dungeon = house([rule(ghoul())])
	await ticks(5)
	var kept = dungeon.get_furnishings(2)[0]
	kept.teleport(Vector3(0, 0, -4))
	dungeon.get_furnishings(0)[0].free()
	dungeon.plan.rooms[1].x = Vector2(4.5, 40)
	await ticks(2)
	check_equal([dungeon.get_furnishings(0), dungeon.get_furnishings(2)], [[], [kept]])
	check_near(kept.position, Vector3(0, 0, -4), 0.01)
	dungeon.furnishing_rules = []
	await ticks(2)
	check_equal([is_instance_valid(kept), dungeon.get_furnishings().size()], [false, 2])


func test_a_copy_has_its_own_furnishings_once_and_a_furnishing_may_ask_the_dungeon():
	var source = "extends Node3D\nvar room\nfunc _ready(): room = get_node('../..').get_room_at(global_position)"
	var dungeon = house([rule(Props.packed(Props.script(source).new()), {"tags": ["vault"]})])
	check_equal(dungeon.get_furnishings(2)[0].room, 2)
	var copy = add(dungeon.duplicate())
	await ticks(2)
	check_equal([copy.get_child_count(true), copy.get_furnishings().size()], [1, 3])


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
	var dungeon = level(1)
	await play(dungeon)
	var played = state_of(dungeon)
	save()
	for is_restarted in [false, true]:
		dungeon.get_parent().free()
		LoamSave.new_game()
		if is_restarted:
			restore()
		dungeon = level(2)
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
