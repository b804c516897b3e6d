extends "../support/case.gd"
## The addon's door, laser grid and pressure plate.

const Props := preload("../support/props.gd")

var events = []


func prop(file, place = Vector3.ZERO):
	var node = load("res://addons/loam/props/%s.tscn" % file).instantiate()
	node.position = place
	return add(node)


func add_grid():
	add(Props.ground())
	var grid = prop("laser_grid")
	grid.tripped.connect(events.append)
	return grid


func test_a_shut_door_stops_a_character_and_a_ray():
	add(Props.ground())
	var door = prop("door")
	var walker = add(Props.character(Vector3(0, 0, 2)))
	walker.desired_velocity = Vector3(0, 0, -3)
	var shot = func(): return Props.ray(stage, Vector3(0.8, 2.2, 1), Vector3(0.8, 2.2, -1)).get("collider")
	await ticks(60)
	check_near(walker.position.z, 0.45, 0.02)
	check_equal(shot.call(), door)
	door.open()
	await ticks(60)
	check_equal([walker.position.z < -2, shot.call()], [true, null])
	door.close()
	await ticks(2)
	check_equal(shot.call(), door)


func test_a_route_goes_round_a_shut_door_and_through_an_open_one():
	add(Props.ground())
	var wall = add(LoamWall3D.new())
	wall.points = [Vector2(-8, 0), Vector2(8, 0)]
	wall.doorways = [7, 8]
	var door = prop("door")
	var crowd = add(LoamCrowd3D.new())
	var id = crowd.add_agent(Vector3(0, 0, 3))
	for goal in [Vector3(0, 0, -3), Vector3(0, 0, 3)]:
		var widths = []
		await ticks(45)
		crowd.set_agent_goal(id, goal)
		await each_tick(12, func(): widths.append(absf(crowd.get_agent_position(id).x)))
		check_near(crowd.get_agent_position(id), goal, 0.2)
		check(widths.max() < 1 if door.is_open else widths.max() > 8, "it strayed %s m" % widths.max())
		door.open()


func test_the_beams_are_a_function_of_the_clock_and_the_phase():
	var grid = add_grid()
	var is_on_at = func(seconds):
		GameClock.total_seconds = GameClock.real_seconds(seconds)
		return grid.is_on()
	check_equal([0.0, 2.19, 2.21, 3.99, 4.01, 4002.21].map(is_on_at), [true, true, false, false, true, false])
	grid.phase = 1
	check_equal([1.19, 1.21, 3.01].map(is_on_at), [true, false, true])


func test_the_beams_are_at_their_heights():
	add_grid().off_seconds = 0
	var heights = [0.2, 0.5, 0.8, 1.1, 1.4, 1.7, 2.0]
	for height in heights:
		var ball = add(Props.with_shape(LoamCharacter3D.new(), SphereShape3D.new()))
		ball.get_node("Shape").shape.radius = 0.1
		ball.motion_mode = CharacterBody3D.MOTION_MODE_FLOATING
		ball.teleport(Vector3(0, height, 1))
		ball.desired_velocity = Vector3(0, 0, -5)
	await ticks(30)
	check_equal(events.map(func(ball): return roundi(ball.position.y * 10)), [5, 11, 17])


func test_a_character_at_any_speed_trips_each_trap_once_and_a_teleport_trips_neither():
	var grid = add_grid()
	grid.off_seconds = 0
	prop("pressure_plate", Vector3(0, 0, -4)).pressed.connect(events.append.bind("plate"))
	var runner = Props.character()
	runner.set_script(Props.script("extends LoamCharacter3D\nvar hurt = 0\nfunc take_damage(it): hurt += it"))
	add(runner)
	for speed in [5, 100, 900]:
		events.clear()
		runner.desired_velocity = Vector3.ZERO
		runner.teleport(Vector3(0, 0, 2.4))
		await ticks(5)
		runner.desired_velocity = Vector3(0, 0, -speed)
		await ticks(3 + 600 / speed)
		check_equal([events.count(runner), events.count("plate")], [1, 1], "the trips at %d m/s" % speed)
	check_equal(runner.hurt, 30.0)


func test_dark_beams_let_a_character_by_and_catch_one_who_stays():
	add_grid()
	GameClock.total_seconds = GameClock.real_seconds(2.3)
	var walker = add(Props.character())
	await ticks(90)
	check_equal(events, [])
	await ticks(60)
	check_equal(events, [walker])


func test_a_crate_holds_a_plate_down_and_its_door_open_until_it_is_freed():
	add(Props.ground())
	var plate = prop("pressure_plate")
	var door = prop("door", Vector3(5, 0, 0))
	plate.pressed.connect(door.open)
	plate.released.connect(door.close)
	await ticks(5)
	check(not plate.is_pressed(), "the floor presses it")
	var crate = add(Props.box(Vector3(0, 0.6, 0), Vector3.ONE / 2, RigidBody3D.new()))
	await ticks(200)
	check_equal([plate.is_pressed(), door.is_open], [true, true])
	crate.free()
	await ticks(3)
	check_equal([plate.is_pressed(), door.is_open], [false, false])


func test_each_works_under_a_script_of_the_users_and_is_saved_and_copied_without_its_parts():
	for type in ["LoamDoor3D", "LoamLaserGrid3D", "LoamPressurePlate3D"]:
		var source = (
			"extends %s\nfunc _init(): pass\nfunc _ready(): pass\nfunc _physics_process(_d): pass" % type
		)
		var node = add(Props.script(source).new())
		var copy = add(node.duplicate())
		var scene = PackedScene.new()
		scene.pack(node)
		check_equal(
			[scene.get_state().get_node_count(), copy.get_child_count(true)], [1, node.get_child_count(true)]
		)
		check(node.get_child_count(true) > 1, type + " has no parts")
