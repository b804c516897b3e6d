extends "../support/case.gd"
## Walls and floors in the engine, and the demo's house.

const Props := preload("../support/props.gd")


func is_open(x, y):
	return Props.ray(stage, Vector3(x, y, 1), Vector3(x, y, -1)).is_empty()


func walk(walker, stops, move):
	for stop in stops:
		for tick in 300:
			var way = Vector3(stop.x - walker.position.x, 0, stop.y - walker.position.z)
			if way.length() < 0.1:
				break
			move.call(way.normalized())
			await ticks()
		check_near(Vector2(walker.position.x, walker.position.z), stop, 0.15, "the walker")


func test_a_walls_openings_and_storey_are_solid_at_once():
	var wall = add(LoamWall3D.new())
	wall.doorways = [1]
	wall.windows = [3]
	wall.points = [Vector2(0, 0), Vector2(5, 0)]
	check_equal([0.5, 1.5, 2.5, 3.5].map(is_open.bind(1.5)), [false, true, false, true])
	check_equal([is_open(1.5, 0.2), is_open(3.5, 0.2), is_open(1.5, 2.3)], [true, false, false])
	wall.storey = 3
	wall.height_preset = 1
	check_equal([7.4, 7.6, 8.4, 8.6].map(func(y): return is_open(0.5, y)), [true, false, false, true])
	check_logs("from 0 to 3, not 4", func(): wall.storey = 4)


func test_godots_default_capsule_fits_through_a_doorway():
	add(Props.ground())
	add(LoamWall3D.new()).doorways = [1]
	var walker = add(Props.with_shape(LoamCharacter3D.new(), CapsuleShape3D.new()))
	walker.teleport(Vector3(-0.6, 1.05, -4))
	walker.desired_velocity = Vector3(0, 0, 3)
	await ticks(90)
	check(walker.position.z > 0, "it is stuck at %s" % walker.position)


func test_a_segments_transform_faces_outside():
	var wall = add(LoamWall3D.new())
	var place = wall.get_segment_transform(5)
	check_equal([wall.get_segment_count(), place.origin], [16, Vector3(2, 0, -0.5)])
	check_near(place.basis.z, Vector3.RIGHT, 0.001)
	check_logs("from 0 to 15, not 16", wall.get_segment_transform.bind(16))


func test_a_mistake_warns_once_with_the_nodes_path_and_only_if_it_lasts():
	var wall = add(LoamWall3D.new())
	wall.name = "Garden"
	wall.doorways = [20]
	wall.points = [Vector2(0, 0), Vector2(30, 0)]
	await ticks()
	wall.windows = [30]
	check_logs("Garden: windows has segment 30", wall._warn)
	wall.height = 2
	var slab = add(LoamFloor3D.new())
	slab.points = [Vector2(0, 0), Vector2(4, 4), Vector2(4, 0), Vector2(0, 4)]
	check_logs("point 0 crosses the edge after point 2", slab._warn)
	await ticks(2)


func test_a_crate_rests_on_a_floor_and_falls_through_its_hole():
	var slab = add(LoamFloor3D.new())
	slab.storey = 1
	slab.holes = [PackedVector2Array([Vector2(0, 0), Vector2(1, 0), Vector2(1, 1), Vector2(0, 1)])]
	var crates = [-1, 0.5].map(
		func(at): return add(Props.box(Vector3(at, 3, at), Vector3.ONE / 2, RigidBody3D.new()))
	)
	await ticks(90)
	check_near(crates[0].position.y, 2.75, 0.03)
	check(crates[1].position.y < 0, "it did not fall")
	check_near(Props.ray(stage, Vector3(-1, 0, 1), Vector3(-1, 9, 1)).position.y, 2.375, 0.001)


func test_baked_walls_and_floors_collide_alike():
	for node in [LoamWall3D.new(), LoamFloor3D.new()]:
		add(node.bake_to_nodes())
		node.free()
	await ticks(2)
	check_near(Props.ray_down(stage, 2, 1).position.y, 2.5, 0.01)
	check_near(Props.ray_down(stage, 1, 1).position.y, 0.0, 0.001)


func test_the_navigation_baker_sees_dungeons_walls_and_floors():
	var region = add(NavigationRegion3D.new())
	region.position = Vector3(30, 0, 0)
	region.navigation_mesh = NavigationMesh.new()
	region.navigation_mesh.agent_radius = 0.25
	add(LoamDungeon3D.new(), region).plan = Props.hall()
	add(LoamFloor3D.new(), region).points = [Vector2(-6, 0.5), Vector2(6, 0.5), Vector2(6, 9), Vector2(-6, 9)]
	var wall = add(LoamWall3D.new(), region)
	wall.points = [Vector2(-6, 4), Vector2(6, 4)]
	wall.doorways = [9, 10]
	region.bake_navigation_mesh(false)
	var path = []
	for attempt in 600:
		await ticks()
		path = NavigationServer3D.map_get_path(
			region.get_navigation_map(), Vector3(26, 0, 7), Vector3(27, 0, -6), true
		)
		if path:
			break
		OS.delay_msec(5)
	check_near(path[-1], Vector3(27, 0.3, -6), 0.4, "the end of the path")
	check(Array(path).any(func(at): return at.x > 33), "it goes through the wall: %s" % path)


func test_the_player_walks_in_at_the_houses_door_and_upstairs_to_its_balcony():
	var scene = add(load("res://scenes/house.tscn").instantiate())
	afterwards(func(): Input.mouse_mode = Input.MOUSE_MODE_VISIBLE)
	var player = scene.get_node("Player")
	var house = scene.get_node("House")
	var face = func(way): player.get_node("Camera").rotation.y = atan2(-way.x, -way.z)
	Input.action_press("loam_move_forward")
	afterwards(func(): Input.action_release("loam_move_forward"))
	await walk(player, [Vector2(0.5, 7), Vector2(0.5, 1)], face)
	check_near(player.position.y, house.position.y, 0.02, "the ground floor")
	await walk(player, [Vector2(-3.4, 2.3), Vector2(-3.4, -2.4), Vector2(0.5, -2.4), Vector2(0.5, 4)], face)
	check_near(player.position.y, house.position.y + 2.5, 0.02, "the balcony")
