extends "../support/crawl.gd"
## What a script asks a dungeon about its rooms, the generator, and the minimap.


func test_the_graph_answers_in_global_space():
	var dungeon = house()
	dungeon.transform = Transform3D(Basis(Vector3.UP, PI / 2).scaled(Vector3.ONE * 2), Vector3(100, 5, 0))
	var places = [
		Vector3(0, 0, -4), Vector3(8, 1, -4), Vector3(0, 5, -10), Vector3(4.2, 1, -3), Vector3(0, 1, 9)
	]
	check_equal(places.map(func(it): return dungeon.get_room_at(dungeon.to_global(it))), [0, 1, 3, -1, -1])
	check_equal(dungeon.get_doorway_at(dungeon.to_global(places[3])), 1)
	check_equal([0, 2].map(dungeon.get_room_neighbors), [PackedInt32Array([1, 2]), PackedInt32Array([0, 3])])
	check_equal(dungeon.get_room_distances(1), PackedInt32Array([1, 0, 2, 3]))
	check_equal([dungeon.get_farthest_room(), dungeon.get_room_distance(3, 1)], [3, 3])
	check_equal([dungeon.get_floor_count(), dungeon.get_room_floor(3), dungeon.get_room_count()], [2, 1, 4])
	check_equal(
		dungeon.get_rooms_with_tag("vault") + dungeon.get_doorways_with_tag("side"), PackedInt32Array([2, 1])
	)
	var door = dungeon.get_doorway_transform(1)
	check_near(door.origin, dungeon.to_global(Vector3(4.25, 0, -3.5)), 0.001)
	check_equal(
		[dungeon.get_room_at(door * Vector3(0, 1, 1)), dungeon.get_doorway_size(1)], [0, Vector2(3, 2.5)]
	)
	check_near(dungeon.get_room_center(0), dungeon.to_global(Vector3(0, 0, -4)), 0.001)
	check_near(dungeon.get_room_bounds(0).size, Vector3(16, 6, 16), 0.001)


func test_indices_are_those_of_the_plans_arrays_even_after_an_empty_slot():
	var dungeon = house()
	check_equal(dungeon.get_room_at(Vector3(8, 1, -4)), 1)
	dungeon.plan.rooms.insert(1, null)
	check_equal(
		[dungeon.get_room_at(Vector3(8, 1, -4)), dungeon.get_room_path(2, 4)],
		[2, PackedInt32Array([2, 0, 3, 4])]
	)
	check_equal(dungeon.get_room_distances(0), PackedInt32Array([0, -1, 1, 1, 2]))
	check_logs("there is no room 1", func(): dungeon.get_room_neighbors(1))
	check_logs("there is no doorway -2", func(): dungeon.get_doorway_transform(-2))
	check_logs("count must be", func(): dungeon.get_floor_points(0, -1))
	dungeon.plan.rooms[2].x = Vector2(4.5, 20)
	check_equal(dungeon.get_room_at(Vector3(19, 1, -4)), 2)


func test_free_points_are_seeded_and_keep_clear_of_furnishings():
	var dungeon = house([rule(crate(Vector3(4, 1, 4)), {"placement": LoamDungeonFurnishing.PLACE_CENTER})])
	var points = dungeon.get_floor_points(0, 8, 5)
	check(
		points == dungeon.get_floor_points(0, 8, 5) and points != dungeon.get_floor_points(0, 8, 6), "no seed"
	)
	check_equal(points.size(), 8)
	await ticks(2)
	for point in points:
		check_equal(Props.ray(stage, point + Vector3.UP * 2, point + Vector3.DOWN).collider, dungeon)
	for place in dungeon.get_wall_points(1, 6, 1, 2.0):
		var hit = Props.ray(stage, place * Vector3.BACK, place * Vector3.FORWARD)
		check_near(hit.position, place.origin, 0.001)
		check_near(place.origin.y, 2.0, 0.001)


func test_characters_and_rigid_bodies_are_announced_as_they_come_and_go():
	var dungeon = house()
	var heard = []
	dungeon.body_entered_room.connect(func(body, room): heard.append("%s in %d" % [body.name, room]))
	dungeon.body_exited_room.connect(func(body, room): heard.append("%s out %d" % [body.name, room]))
	dungeon.room_explored.connect(func(room): heard.append("explored %d" % room))
	var player = hero(Vector3(0, 0, -4))
	await walk(player, Vector3(6, 0, -3.5))
	check_equal(heard, ["Hero in 0", "explored 0", "Hero out 0", "Hero in 1", "explored 1"])
	heard.clear()
	var box = add(made(Props.box(Vector3(0, 5, -10), Vector3.ONE, RigidBody3D.new()), {"name": "Box"}))
	await ticks(3)
	stage.remove_child(box)
	player.free()
	await ticks(2)
	box.free()
	check_equal([heard, dungeon.get_explored_rooms()], [["Box in 3", "Box out 3"], PackedInt32Array([0, 1])])


func test_a_handler_may_free_the_dungeon():
	var dungeon = house()
	dungeon.body_entered_room.connect(func(_body, _room): stage.get_node("Dungeon").queue_free())
	hero(Vector3(0, 0, -4))
	await ticks(3)
	check(not is_instance_valid(dungeon), "it is still there")


func test_a_default_character_walks_to_every_room_of_three_floors():
	for plan in [
		LoamDungeonPlan.generate(4, 8, 0.25, 3),
		made(LoamDungeonSettings.new(), {"floors": 3, "room_count": 5}).generate(1)
	]:
		var dungeon = add(made(LoamDungeon3D.new(), {"plan": plan}))
		var player = hero(dungeon.get_room_center(0))
		for room in plan.rooms.size():
			check(await walk(player, dungeon.get_room_center(room), 60), "it did not get to room %d" % room)
		check_equal([dungeon.get_floor_count(), dungeon.get_explored_rooms().size()], [3, plan.rooms.size()])
		player.free()
		dungeon.free()


func test_settings_take_plain_lists_and_name_what_cannot_be_met():
	var drawn = made(LoamDungeonPlan.new(), {"json": Props.hall().json})
	drawn.rooms[0].tags = ["goal", "throne"]
	var settings = LoamDungeonSettings.new()
	settings.keys = ["red"]
	settings.drawn_rooms = [drawn]
	settings.wall_materials = {"": "stone", "key": "gold"}
	settings.random_tags = {"damp": 1}
	var dungeon = add(made(LoamDungeon3D.new(), {"plan": settings.generate(3)}))
	check_equal(dungeon.get_rooms_with_tag("goal"), dungeon.get_rooms_with_tag("throne"))
	check_equal(
		[dungeon.get_rooms_with_tag("damp").size(), dungeon.get_doorways_with_tag("locked").size()], [11, 1]
	)
	check_equal(dungeon.plan.rooms[dungeon.get_rooms_with_tag("key")[0]].wall_material, "gold")
	settings.floors = 20
	check_equal(check_logs("floors = 20 needs", func(): return settings.generate(3)), null)
	check_equal(check_logs("floors must be", func(): return LoamDungeonPlan.generate(1, 12, 0.25, 0)), null)


func test_a_plan_of_format_2_is_whole_after_its_items_have_been_made_and_saved_in_a_scene():
	var settings = made(
		LoamDungeonSettings.new(), {"floors": 2, "room_count": 30, "pit_chance": 0.5, "keys": ["a"]}
	)
	var plan = settings.generate(1)
	var json = plan.json
	check(plan.pits and plan.pillars and plan.ramps[0].steps, "it lacks some kind of item")
	var file = temporary_file(PackedByteArray(), "tres")
	ResourceSaver.save(plan, file)
	check_equal(
		[plan.json, ResourceLoader.load(file, "", ResourceLoader.CACHE_MODE_IGNORE).json], [json, json]
	)


func test_an_edited_plan_of_many_sections_is_solid_as_a_new_one_is():
	var dungeon = add(made(LoamDungeon3D.new(), {"plan": LoamDungeonPlan.generate(1, 300)}))
	var middle = dungeon.get_room_center(150)
	dungeon.plan.rooms[150].height = 9
	dungeon.plan.rooms[150].floor_material = "moss"
	await ticks(2)
	check_near(Props.ray(stage, middle + Vector3.UP, middle + Vector3.UP * 20).position.y, 9.0, 0.001)
	var fresh = made(LoamDungeon3D.new(), {"plan": made(LoamDungeonPlan.new(), {"json": dungeon.plan.json})})
	check_equal(
		[dungeon.get_box_count(), dungeon.get_triangle_count()],
		[fresh.get_box_count(), fresh.get_triangle_count()]
	)
	fresh.free()


func test_the_cutaway_follows_the_player_and_changes_nothing_that_a_game_reads():
	var dungeon = house([rule(crate())])
	var player = hero(Vector3(0, 0, -10))
	var crates = [2, 3].map(func(room): return dungeon.get_furnishings(room)[0])
	var cut = func(): return crates.map(func(it): return dungeon.is_cut_away(it.global_position))
	dungeon.cutaway_enabled = true
	await ticks(2)
	check_equal([cut.call(), crates[1].visible], [[false, true], true])
	check_near(Props.ray(stage, Vector3(0, 20, -4), Vector3(0, 0, -4)).position.y, 3.5, 0.001, "the roof")
	player.teleport(Vector3(0, 4, -10))
	await ticks(2)
	check_equal(cut.call(), [true, false])
	dungeon.cutaway_target = add(made(Node3D.new(), {"position": Vector3(0, 1, 50)}))
	await ticks(2)
	check_equal(cut.call(), [false, false], "outside,")


func test_the_minimap_finds_its_dungeon_and_follows_the_player_from_floor_to_floor():
	var map = add(made(LoamMinimap.new(), {"size": Vector2(200, 200)}))
	await ticks(2)
	check_equal(map.to_map(Vector3.ZERO), Vector2.INF)
	var dungeon = house()
	var player = hero(Vector3(0, 0, -4))
	await ticks(3)
	check_equal([map.get_shown_floor(), map.to_map(Vector3(5, 0, -9))], [0, Vector2(120, 80)])
	player.teleport(Vector3(0, 4, -10))
	await ticks(3)
	check_equal(map.get_shown_floor(), 1)
	dungeon.plan = LoamDungeonPlan.generate(1, 2)
	await ticks(2)
	dungeon.free()
	await ticks(2)
	check_equal(map.to_map(Vector3.ZERO), Vector2.INF)


func test_a_listener_that_changes_the_plan_hears_no_more_of_the_old_one():
	var dungeon = house()
	var heard = []
	dungeon.body_entered_room.connect(func(_body, _room): dungeon.plan = null)
	dungeon.room_explored.connect(func(room): heard.append(room))
	hero(Vector3(0, 0, -4))
	await ticks(3)
	check_equal([dungeon.plan, heard], [null, []])
