extends "../support/case.gd"
## Plans as resources: built from a script, edited while they stand, generated, and written to a file.

const Props := preload("../support/props.gd")

var dungeon


func add_hall():
	dungeon = add(LoamDungeon3D.new())
	dungeon.plan = Props.hall()


func floor_height(x, z):
	return Props.ray(stage, Vector3(x, 2.4, z), Vector3(x, -9, z)).get("position", Vector3.INF).y


func room(x, z):
	var made = LoamDungeonRoom.new()
	made.x = x
	made.z = z
	return made


func test_an_edit_to_an_item_or_a_list_stands_by_the_next_tick():
	add_hall()
	check_near(floor_height(0, -4), 0.0, 0.001)
	dungeon.plan.rooms[0].floor = -1
	await ticks()
	check_near(floor_height(0, -4), -1.0, 0.001)
	dungeon.plan.rooms.append(room(Vector2(4, 9), Vector2(-8, 0)))
	await ticks()
	check_near(floor_height(7, -4), 0.0, 0.001)
	dungeon.plan.rooms[1] = null
	await ticks()
	check_equal(floor_height(7, -4), INF)
	dungeon.plan = null
	check_equal([dungeon.get_box_count(), floor_height(0, -4)], [0, INF])


func test_a_script_may_pass_through_a_bad_plan_on_its_way_to_a_good_one():
	dungeon = LoamDungeon3D.new()
	dungeon.plan = LoamDungeonPlan.new()
	dungeon.plan.rooms.append(LoamDungeonRoom.new())
	add(dungeon).plan.rooms.append(room(Vector2(5, 9), Vector2(-8, 0)))
	var doorway = LoamDungeonDoorway.new()
	dungeon.plan.doorways.append(doorway)
	doorway.x = Vector2(5, 4)
	doorway.z = Vector2(-3, -1)
	check_equal(dungeon.get_plan_errors().size(), 0)
	check_near(floor_height(4.5, -2), 0.0, 0.001)


func test_a_stray_room_is_built_and_named_and_a_broken_one_changes_nothing():
	add_hall()
	var stray = room(Vector2(20, 24), Vector2(0, 4))
	stray.name = "larder"
	dungeon.plan.rooms.append(stray)
	var boxes = check_logs("room 'larder' has no doorway", dungeon.get_box_count)
	check_near(floor_height(22, 2), 0.0, 0.001)
	stray.x = Vector2(20, 24.2)
	check_equal(check_logs("x = 24.2, off the 0.5 m grid", dungeon.get_box_count), boxes)
	check_logs("must be", func(): dungeon.plan.doorways[0].opens = "north")
	check_logs("height must be finite", func(): stray.height = NAN)
	check_logs("cell_size must be", func(): dungeon.plan.cell_size = INF)
	check_logs("line 1", func(): dungeon.plan.json = "{")
	check_equal([dungeon.plan.doorways[0].opens, dungeon.plan.rooms.size()], ["+z", 2])


func test_a_plan_comes_back_from_its_file_the_same():
	dungeon = add(LoamDungeon3D.new())
	dungeon.load_plan(Props.MEAT_PLANT)
	var plan = dungeon.plan
	var as_loaded = plan.json
	check_equal([plan.rooms.size(), plan.json], [14, as_loaded])
	plan.rooms[0].name = 'кухня "one"\n'
	plan.cell_size = 0.1
	plan.rooms[0].x = Vector2(-6.1, 6.3)
	var path = temporary_file("old".to_utf8_buffer())
	check_equal([plan.save_json(path), dungeon.load_plan(path)], [OK, OK])
	check_equal([dungeon.plan.json, dungeon.plan.rooms[0].name], [plan.json, 'кухня "one"\n'])
	check("[-6.1,6.3]" in FileAccess.get_file_as_string(path), "the numbers have grown digits")
	check(
		check_logs("cannot write", plan.save_json.bind("user://no/such/folder.json")) != OK,
		"it claims to have"
	)


func test_a_copy_of_a_plan_has_items_of_its_own():
	var plan = LoamDungeonPlan.generate(3)
	var copy = plan.duplicate(true)
	check_equal(copy.json, plan.json)
	copy.rooms[0].height = 9
	check(plan.rooms[0].height != 9, "they share a room")


func test_a_walker_finds_its_way_to_the_last_room_of_a_generated_plan():
	dungeon = add(LoamDungeon3D.new())
	dungeon.plan = LoamDungeonPlan.generate(5, 7)
	var last = dungeon.plan.rooms[-1]
	var goal = Vector3(last.x[0] + last.x[1], 0, last.z[0] + last.z[1]) / 2
	var walker = add(Props.character(Vector3(0, 0.1, -0.5)))
	walker.steer(LoamSteering.ARRIVE, goal)
	await ticks(1200)
	check_near(walker.position, goal, 0.3)
	check_equal(check_logs("room_count", func(): return LoamDungeonPlan.generate(1, 0)), null)


func test_a_character_climbs_a_ramp_to_the_room_above():
	add_hall()
	var upstairs = room(Vector2(-4, 4), Vector2(-8, 0))
	upstairs.floor = 3.5
	var ramp = LoamDungeonRamp.new()
	ramp.z = Vector2(-6.5, -1)
	ramp.to = 3.5
	dungeon.plan.rooms.append(upstairs)
	dungeon.plan.ramps = [ramp]
	var walker = add(Props.character(Vector3(0, 0.1, 0)))
	walker.desired_velocity = Vector3(0, 0, -4)
	await ticks(240)
	check_near(walker.position, Vector3(0, 3.5, -7.6), 0.05)
