extends "../support/case.gd"
## The demo, played through its own input actions.

## Places to pass, in x and z, from the meadow through every room.
const ROUTE := [
	[0, 0],
	[0, -14],
	[0, -21.5],
	[-8, -21.5],
	[8, -21.5],
	[0, -21.5],
	[0, -37],
	[-12.5, -37],
	[-12.5, -74],
	[0, -73.5],
	[0, -55],
	[0, -74],
	[19, -74],
	[19, -55],
	[16.5, -55],
	[16.5, -47.75],
	[10, -47.75],
	[16.5, -47.75],
	[16.5, -37],
	[0, -37],
	[0, 0],
]

var demo


func start_demo():
	demo = add(load("res://scenes/demo.tscn").instantiate())
	afterwards(func(): Input.mouse_mode = Input.MOUSE_MODE_VISIBLE)


func hold(action):
	Input.action_press(action)
	afterwards(func(): Input.action_release(action))


func rooms_at(place, rooms):
	var is_inside = func(room):
		var area = Rect2(room.x[0], room.z[0], room.x[1] - room.x[0], room.z[1] - room.z[0])
		return area.has_point(Vector2(place.x, place.z)) and place.y - room.floor < room.height - 1.8
	return rooms.filter(is_inside).map(func(room): return room.name)


func test_the_player_walks_from_the_meadow_through_all_14_rooms_and_out_again():
	start_demo()
	var player = demo.get_node("Player")
	var dungeon = demo.get_node("Dungeon")
	var rooms = JSON.parse_string(dungeon.plan.json).rooms
	var visited = {}
	var airborne_ticks = 0
	check(dungeon.to_local(player.position).z > 20, "the player does not start on the meadow")
	await ticks(10)
	hold("move_forward")
	hold("run")
	for stop in ROUTE:
		var goal = dungeon.to_global(Vector3(stop[0], 0, stop[1]))
		var deadline = Engine.get_physics_frames() + 600
		var way = (goal - player.position).slide(Vector3.UP)
		while way.length() > 0.2:
			if Engine.get_physics_frames() > deadline:
				return check(false, "stuck at %s on the way to %s" % [player.position, goal])
			player.get_node("Camera").rotation.y = atan2(-way.x, -way.z)
			await ticks()
			way = (goal - player.position).slide(Vector3.UP)
			airborne_ticks += int(not player.is_grounded())
			for room in rooms_at(dungeon.to_local(player.position), rooms):
				visited[room] = true
	check_equal([rooms.size(), visited.size()], [14, 14], "rooms, and those visited")
	check_equal(airborne_ticks, 0, "ticks in the air")


func test_the_jump_key_jumps():
	start_demo()
	await ticks(10)
	var start = demo.get_node("Player").position.y
	hold("jump")
	await ticks(25)
	check_near(demo.get_node("Player").position.y - start, 1.0, 0.1)


func test_the_sun_rises_in_the_east_at_6_and_sets_in_the_west_at_18():
	start_demo()
	var sun = demo.get_node("Sky/Sun")
	for moment in [[0, false], [5.95, false], [6.05, true], [12, true], [17.95, true], [18.05, false]]:
		GameClock.total_seconds = moment[0] * 3600
		var to_sun = sun.global_basis.z
		check_equal([to_sun.y > 0, sun.visible], [moment[1], moment[1]], "the sun at %s" % moment[0])
	GameClock.total_seconds = 6 * 3600
	check_near(sun.global_basis.z, Vector3.RIGHT, 0.001)
	GameClock.advance(12 * 3600)
	check_near(sun.global_basis.z, Vector3.LEFT, 0.001)


func test_it_runs_on_jolt():
	check_equal(stage.get_world_3d().direct_space_state.get_class(), "JoltPhysicsDirectSpaceState3D")


func test_the_walkers_stay_on_the_ground_and_get_about():
	var walkers = add(load("res://scenes/walkers.tscn").instantiate()).find_children(
		"", "LoamCharacter3D", false, false
	)
	await ticks(180)
	check_equal(walkers.size(), 1000)
	check(
		walkers.filter(func(it): return it.is_grounded() and it.velocity.length() > 0.5).size() > 800,
		"they stand"
	)


func test_the_crossing_has_ten_thousand_who_walk():
	var crowds = add(load("res://scenes/crossing.tscn").instantiate()).find_children(
		"", "LoamCrowd3D", false, false
	)
	await ticks(20)
	check_equal(crowds.map(func(crowd): return crowd.get_agent_count()), [5000, 5000])
	check(crowds[0].get_velocities()[4999].length() > 2, "they stand")


func test_the_steering_scenes_crowd_gets_past_its_wall():
	var scene = add(load("res://scenes/steering.tscn").instantiate())
	await ticks(1500)
	var beyond = Array(scene.get_node("Crowd").get_positions()).filter(func(at): return at.z < 8)
	check(beyond.size() > 40, "only %d have passed" % beyond.size())
