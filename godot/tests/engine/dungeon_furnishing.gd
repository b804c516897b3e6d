extends "../support/crawl.gd"
## A dungeon's furnishings, and its locks and keys.

const DOOR := preload("res://addons/loam/props/door.tscn")


func test_rules_go_by_tag_and_count_and_stand_their_scenes_on_the_floor():
	var dungeon = house(
		[
			rule(crate(), {"tags": ["hall"], "min_count": 2}),
			rule(ghoul(), {"excluded_tags": ["hall", "vault"]})
		]
	)
	var kinds = func(room): return dungeon.get_furnishings(room).map(func(it): return it.get_class())
	check_equal([0, 1, 2].map(kinds), [["StaticBody3D", "StaticBody3D"], ["Area3D", "LoamCharacter3D"], []])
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


func test_a_furnishing_may_ask_for_the_others_as_it_is_made():
	var source = """extends Node3D
var others
func _init(): Engine.get_main_loop().call_group("dungeons", "get_room_count")
func _ready(): others = get_node("../..").get_furnishings().size()
"""
	var dungeon = house()
	dungeon.add_to_group("dungeons")
	dungeon.furnishing_rules = [rule(Props.packed(Props.script(source).new()))]
	check_equal(dungeon.get_furnishings(0)[0].others, 6)


func test_a_new_rule_leaves_the_other_scenes_names_alone():
	var monsters = rule(ghoul())
	var dungeon = house([monsters])
	var monster = dungeon.get_furnishings(2)[0]
	var wall = {"placement": LoamDungeonFurnishing.PLACE_WALL, "height": 2}
	dungeon.furnishing_rules = [rule(Props.packed(Node3D.new()), wall), monsters]
	check(monster in dungeon.get_furnishings(2), "the monster was replaced")


func test_nothing_goes_above_the_ceiling_and_no_plan_leaves_no_node():
	var dungeon = house([rule(crate(), {"height": 50})])
	check_equal(dungeon.get_furnishings(0), [])
	dungeon.plan = null
	await ticks(2)
	check_equal(dungeon.get_child_count(true), 0)


func test_the_key_of_a_plan_that_has_gone_cannot_be_taken():
	var dungeon = house()
	var player = hero(Vector3(0, 0, -4))
	await ticks(5)
	player.teleport(dungeon.get_furnishings(1)[0].position)
	dungeon.plan = LoamDungeonPlan.generate(1)
	await ticks(5)
	check_equal(player.get_node("Bag").get_count(&"brass"), 0)
