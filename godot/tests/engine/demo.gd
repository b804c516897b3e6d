extends "../support/case.gd"
## The demo's world and its showcase, played through its own input actions.

## Places to pass, in the world's x and z, from the start over the bridge.
const APPROACH := [Vector2(-2, -46), Vector2(-2, -68), Vector2(-2, -90), Vector2(-26, -121)]
## And from there through every room, in the dungeon's.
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
	demo = add(load("res://scenes/world.tscn").instantiate())
	var player = load("res://scenes/player.tscn").instantiate()
	player.position = Vector3(-19, demo.get_node("Terrain").height_at(-19, -48), -48)
	add(player, demo)
	demo.get_node("Terrain").finish_loading()
	afterwards(func(): Input.mouse_mode = Input.MOUSE_MODE_VISIBLE)


func hold(action):
	Input.action_press(action)
	afterwards(func(): Input.action_release(action))


func rooms_at(place, rooms):
	var is_inside = func(room):
		var area = Rect2(room.x[0], room.z[0], room.x[1] - room.x[0], room.z[1] - room.z[0])
		return area.has_point(Vector2(place.x, place.z)) and place.y - room.floor < room.height - 1.8
	return rooms.filter(is_inside).map(func(room): return room.name)


func test_the_player_crosses_the_bridge_and_walks_through_all_14_rooms_and_out_again():
	start_demo()
	var player = demo.get_node("Player")
	var dungeon = demo.get_node("Dungeon")
	var rooms = JSON.parse_string(dungeon.plan.json).rooms
	var visited = {}
	var airborne_ticks = 0
	check(demo.get_node("Terrain").water_depth_at(-2, -68) > 1, "there is no river under the bridge")
	var goals = APPROACH.map(func(stop): return Vector3(stop.x, 0, stop.y))
	goals += ROUTE.map(func(stop): return dungeon.to_global(Vector3(stop[0], 0, stop[1])))
	var lowest = INF
	await ticks(10)
	hold("loam_move_forward")
	hold("loam_run")
	for goal in goals:
		var deadline = Engine.get_physics_frames() + 600
		var way = (goal - player.position).slide(Vector3.UP)
		while way.length() > 0.2:
			if Engine.get_physics_frames() > deadline:
				return check(false, "stuck at %s on the way to %s" % [player.position, goal])
			player.get_node("Camera").rotation.y = atan2(-way.x, -way.z)
			await ticks()
			way = (goal - player.position).slide(Vector3.UP)
			lowest = minf(lowest, player.position.y)
			airborne_ticks += int(not player.is_grounded())
			for room in rooms_at(dungeon.to_local(player.position), rooms):
				visited[room] = true
	check_equal([rooms.size(), visited.size()], [14, 14], "rooms, and those visited")
	check_equal(airborne_ticks, 0, "ticks in the air")
	check(lowest > 0.5, "it waded, down to %s" % lowest)


func test_the_jump_key_jumps():
	start_demo()
	await ticks(10)
	var start = demo.get_node("Player").position.y
	hold("loam_jump")
	await ticks(25)
	check_near(demo.get_node("Player").position.y - start, 1.0, 0.1)


func test_560_fish_swim_in_the_river():
	start_demo()
	await ticks(60)
	check_equal(demo.get_node("Terrain/Fish").get_positions().size(), 560)


func test_it_runs_on_jolt():
	check_equal(preload("../support/props.gd").space_of(stage).get_class(), "JoltPhysicsDirectSpaceState3D")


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


func test_the_canyon_has_its_road_its_oasis_and_a_river_that_reaches_the_lake():
	var scene = add(load("res://scenes/canyon.tscn").instantiate())
	var terrain = scene.get_node("Terrain")
	await ticks(90)
	check(scene.get_node("Player").is_grounded(), "the player has not landed")
	check(scene.get_node("Hud").text.begins_with("Standing on paving"), scene.get_node("Hud").text)
	check_equal(terrain.get_biome_names()[terrain.biome_at(-18, 20)], "Oasis")
	check(terrain.current_at(-58, -76).z > 0.5 and terrain.water_depth_at(-18, -14) > 2, "it is dry")


func test_the_crossing_has_ten_thousand_who_walk():
	var crowds = add(load("res://scenes/crossing.tscn").instantiate()).find_children(
		"", "LoamCrowd3D", false, false
	)
	await ticks(20)
	check_equal(crowds.map(func(crowd): return crowd.get_agent_count()), [5000, 5000])
	check(crowds[0].get_velocities()[4999].length() > 2, "they stand")


func test_the_battle_has_thousands_who_meet_and_fall_and_drop_coins():
	var army = add(load("res://scenes/battle.tscn").instantiate()).get_node("Army")
	var fallen = []
	army.agent_died.connect(func(id, _position): fallen.append(id))
	await ticks(600)
	check(army.get_agent_count() == 4000 and fallen.size() > 20, "%d have fallen" % fallen.size())
	var entities = army.get_node("../Entities")
	var coins = entities.query([&"spoil"])
	check(coins.size() > 20 and entities.query([&"owned_by"]), "%d coins lie about" % coins.size())
	await ticks(240)
	check(entities.sum_column(entities.query([&"soldier"]), &"soldier.coins") > 0, "nobody has a coin")
	LoamClock.advance(LoamClock.real_seconds(20))
	await ticks(2)
	check(not Array(coins).any(entities.is_alive), "a coin has outlived its time")


func test_the_steering_scenes_crowd_gets_past_its_wall():
	var scene = add(load("res://scenes/steering.tscn").instantiate())
	await ticks(1500)
	var beyond = Array(scene.get_node("Crowd").get_positions()).filter(func(at): return at.z < 8)
	check(beyond.size() > 40, "only %d have passed" % beyond.size())


func test_the_crawl_is_new_for_each_seed_and_its_keys_lead_to_the_crown():
	var scene = add(load("res://scenes/crawl.tscn").instantiate())
	var dungeon = scene.get_node("Dungeon")
	var hero = scene.get_node("Hero")
	var first = dungeon.plan.json
	scene.begin(3)
	hold("loam_move_right")
	await ticks(10)
	check(hero.velocity.x > 3, "the hero does not walk")
	scene.set_physics_process(false)
	var all = dungeon.get_furnishings()
	check(dungeon.plan.json != first and dungeon.get_floor_count() == 3, "it is the same, or flat")
	check(all.filter(func(it): return it is LoamCharacter3D).size() > 10, "there are few monsters")
	tree.call_group(&"monsters", &"queue_free")
	hero.steering = LoamSteering.new()
	hero.steering.max_speed = 8
	var stops = []
	for key in scene.settings.keys:
		stops.append_array(all.filter(func(it): return it.get("item") == key or it.get("key") == key))
	stops.append_array(all.filter(func(it): return it.get("item") == &"crown"))
	for stop in stops:
		hero.steer(LoamSteering.ARRIVE, stop.global_position)
		for tick in 3600:
			await ticks()
			if not is_instance_valid(stop) or stop.get("is_open"):
				break
	check_equal([stops.size(), hero.get_node("Inventory").get_count(&"crown")], [7, 1])
