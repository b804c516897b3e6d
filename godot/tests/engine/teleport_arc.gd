extends "../support/arcs.gd"
## LoamTeleportArc3D by itself: where it lands, and when that is a target.


func test_it_lands_where_a_throw_would_at_any_step_length():
	add(Props.ground())
	var arc = arc_at()
	for settings in [
		[0.25, 10.0, 9.8], [0.01, 10.0, 9.8], [1.0, 10.0, 9.8], [0.25, 4.0, 9.8], [0.25, 10.0, 3.0]
	]:
		arc.step_length = settings[0]
		arc.launch_speed = settings[1]
		arc.gravity = settings[2]
		check(await finds_target(arc), "no target with %s" % [settings])
		check_near(arc.get_target(), level_landing(settings[1], settings[2]), 0.03, str(settings))


func test_its_dots_are_a_step_apart_and_end_at_the_first_hit():
	add(Props.ground())
	add(Props.box(Vector3(0, 1, -3.005), Vector3(4, 2, 0.01)))
	var arc = arc_at()
	check(not await finds_target(arc), "a wall is a target")
	var dots = dots_of(arc)
	check_equal([dots.size(), dots[0]], [14, HAND])
	check_near(dots[-1].z, -3.0, 0.001, "its end")
	for index in range(1, dots.size() - 1):
		check_near(dots[index].distance_to(dots[index - 1]), 0.25, 0.005, "a step")


func test_it_ends_at_its_range():
	add(Props.ground())
	var arc = arc_at(HAND, -asin(HAND.y / 6.1))
	arc.gravity = 0
	arc.max_range = 6.05
	check(not await finds_target(arc), "it lands beyond its range")
	check_near(dots_of(arc)[-1].distance_to(HAND), 6.05, 0.002, "its length")
	arc.max_range = 6.15
	check(await finds_target(arc), "it does not land within its range")


func test_it_has_a_target_and_shows_only_while_aiming():
	add(Props.ground())
	var arc = arc_at()
	check(await finds_target(arc) and arc._look.dots.visible and arc._look.marker.visible, "it shows nothing")
	arc.aiming = false
	check_equal(
		[arc.has_target(), arc.get_target(), arc._look.dots.visible, arc._look.marker.visible],
		[false, Vector3.INF, false, false]
	)
	check(not await finds_target(arc), "it goes on aiming")


func test_a_slope_is_a_target_up_to_20_degrees():
	var ramp = add(Props.box(Vector3(0, -1, 0), Vector3(30, 1, 30)))
	var arc = arc_at(HAND, -1.2)
	for degrees in [0, 10, 19.9, 20, 20.2, 35, -20, -20.2]:
		ramp.rotation_degrees.z = degrees
		check_equal(await finds_target(arc), absf(degrees) <= 20, "a target at %s degrees" % degrees)
	arc.max_slope_degrees = 40
	ramp.rotation_degrees.z = 39
	check(await finds_target(arc), "the setting is not used")


func test_a_surface_off_the_landing_mask_stops_it_and_is_no_target():
	add(Props.ground())
	add(Props.box(Vector3(0, 0.1, -5), Vector3(9, 0.2, 9))).collision_layer = 4
	var arc = arc_at()
	arc.landing_mask = 1
	check(not await finds_target(arc), "lava is a target")
	arc.landing_mask = 4
	check(
		await finds_target(arc) and absf(arc.get_target().y - 0.2) < 0.001, "it is not on the mask's surface"
	)
	arc.landing_mask = 1
	arc.collision_mask = 1
	check(await finds_target(arc) and absf(arc.get_target().y) < 0.001, "a layer off its mask stops it")


func test_a_body_must_fit_under_the_ceiling_and_beside_the_wall():
	add(Props.ground())
	var arc = arc_at()
	var spot = level_landing()
	for height in [1.0, 1.78, 1.83]:
		var ceiling = add(Props.box(spot + Vector3.UP * (height + 0.05), Vector3(1, 0.1, 1)))
		check_equal(await finds_target(arc), height > 1.8, "a target under %s m" % height)
		ceiling.free()
	for gap in [0.1, 0.38, 0.42]:
		var wall = add(Props.box(spot + Vector3(gap + 0.05, 1, 0), Vector3(0.1, 2, 3)))
		check_equal(await finds_target(arc), gap > 0.4, "a target %s m from a wall" % gap)
		wall.free()


func test_every_tread_of_a_stair_is_a_target():
	for step in 8:
		add(Props.box(Vector3(0, step * 0.18 - 0.5, -step * 0.28 - 2), Vector3(2, 1, 4)))
	var arc = arc_at(HAND, -PI / 2)
	for index in 12:
		arc.position = Vector3(0, 3, -0.305 - index * 0.09)
		check(await finds_target(arc), "no target at %s" % arc.position.z)


func test_a_hand_in_a_wall_or_beyond_it_gets_no_target_whatever_the_wall_is_made_of():
	add(Props.ground())
	var arc = arc_at(HAND, 0.0, EAST)
	arc.head = add(Node3D.new())
	arc.head.position = Vector3(0, 1.6, 0)
	var size = Vector3(0.1, 6, 6)
	var carved = CSGBox3D.new()
	carved.size = size
	carved.use_collision = true
	carved.position = Vector3(0.35, 3, 0)
	var sheet = QuadMesh.new()
	sheet.orientation = PlaneMesh.FACE_X
	sheet.size = Vector2(6, 6)
	var facing_away = Props.with_shape(StaticBody3D.new(), sheet.create_trimesh_shape(), Vector3(0.3, 3, 0))
	for wall in [Props.box(Vector3(0.35, 3, 0), size), carved, facing_away]:
		add(wall)
		for x in [0.35, 0.6]:
			arc.position.x = x
			check(not await finds_target(arc), "a hand at %s aims through %s" % [x, wall])
		wall.free()
		check(await finds_target(arc), "with no wall it has no target")


func test_without_a_head_a_hand_in_a_box_still_gets_no_target():
	add(Props.ground())
	add(Props.box(HAND, Vector3.ONE * 0.1))
	check(not await finds_target(arc_at()), "it reaches out of the box")


func test_the_players_body_and_what_it_holds_never_block_it():
	add(Props.ground())
	var player = add(Props.box(Vector3(0, 1, 0), Vector3(1, 1.9, 1), CharacterBody3D.new()))
	var hand = add(Node3D.new(), player)
	var arc = arc_at(Vector3(0.2, 0.3, 0), -PI / 2, 0.0, hand)
	arc.head = add(Node3D.new(), player)
	add(Props.box(Vector3(0.2, 0, 0), Vector3.ONE * 0.7, AnimatableBody3D.new()), hand)
	check(await finds_target(arc), "the player is in its way")
	var tray = add(Node3D.new())
	add(Props.box(Vector3(0.2, 1.2, 0), Vector3.ONE * 0.5), tray)
	check(not await finds_target(arc), "another's box is not in its way")
	arc.add_exception(tray)
	check(await finds_target(arc), "an exception is in its way")
	arc.remove_exception(tray)
	check(not await finds_target(arc), "a former exception is not in its way")


func test_a_body_beside_the_camera_is_the_players_and_the_platform_above_the_origin_is_not():
	var platform = add(Props.ground())
	var origin = add(XROrigin3D.new(), platform)
	add(Props.box(Vector3(0, 1.5, 0), Vector3(1, 1.9, 1), CharacterBody3D.new()), origin)
	var arc = arc_at(HAND + Vector3.UP * 0.5, 0.0, 0.0, origin)
	await ticks(3)
	check_near(arc.get_target(), level_landing(), 0.03)


func test_it_does_not_land_on_or_in_a_character_or_a_crowd():
	add(Props.ground())
	var arc = arc_at(Vector3(0, 3, 0), -PI / 2)
	var crowd = add(LoamCrowd3D.new())
	for x in [0.0, 0.6, 1.0]:
		var character = add(Props.character(Vector3(x, 0, 0)))
		check_equal(await finds_target(arc), x > 0.8, "a target %s m from a character" % x)
		character.free()
		crowd.add_agent(Vector3(x, 0, 0))
		check_equal(await finds_target(arc), x > 0.8, "a target %s m from an agent" % x)
		crowd.clear()


func test_straight_up_and_down_are_safe():
	add(Props.ground())
	for pitch in [PI / 2, -PI / 2]:
		var arc = arc_at(HAND, pitch)
		arc.facing = Vector3.UP
		check(await finds_target(arc), "no target")
		check_near(arc.get_target(), Vector3.ZERO, 0.001)
		check(dots_of(arc).all(func(dot): return dot.is_finite()), "a dot is nowhere")
		check(arc._look.marker.transform.is_finite(), "the marker is nowhere")
	add(Props.box(Vector3(0, 3, 0), Vector3.ONE))
	check(not await finds_target(arc_at(HAND, PI / 2)), "a ceiling is a target")


func test_it_lands_on_terrain_wherever_that_is_gentle():
	var terrain = add(Props.terrain())
	terrain.finish_loading()
	var arc = arc_at()
	var found = 0
	for index in 60:
		arc.position.y = terrain.height_at(0, 0) + 1.3
		arc.rotation = Vector3(index % 4 * 0.2, index, 0)
		await ticks()
		var end = dots_of(arc)[-1]
		check_near(end.y, terrain.height_at(end.x, end.z), 0.01, "its end")
		if terrain.normal_at(end.x, end.z).angle_to(Vector3.UP) < deg_to_rad(15):
			found += int(check(arc.has_target(), "no target at %s" % end))
	check(found > 30, "only %d places were tried" % found)


func test_it_lands_in_a_dungeon_on_csg_and_on_a_crate():
	var dungeon = LoamDungeon3D.new()
	dungeon.plan = Props.hall()
	add(dungeon)
	var carved = CSGBox3D.new()
	carved.use_collision = true
	carved.position = Vector3(30, -0.5, -4)
	add(carved)
	add(Props.box(Vector3(60, -0.5, -4), Vector3.ONE, RigidBody3D.new())).gravity_scale = 0
	for x in [0, 30, 60]:
		var arc = arc_at(Vector3(x, 1.3, -4), -PI / 2)
		await ticks(3)
		check_near(arc.get_target(), Vector3(x, 0, -4), 0.001)


func test_the_throw_and_the_body_follow_the_world_scale():
	add(Props.ground())
	for size in [0.1, 10.0]:
		use_world_scale(size)
		var arc = arc_at(HAND * size)
		await ticks(3)
		check_near(arc.get_target(), level_landing() * size, 0.03 * size)
		for height in [1.7, 1.9]:
			var ceiling = add(
				Props.box((level_landing() + Vector3.UP * (height + 0.5)) * size, Vector3.ONE * size)
			)
			check_equal(await finds_target(arc), height > 1.8, "a target under %s at %s" % [height, size])
			ceiling.free()


func test_a_bad_setting_is_refused_and_a_freed_head_is_no_fault():
	add(Props.ground())
	var arc = arc_at()
	for setting in ["step_length", "gravity", "max_range", "launch_speed", "body_height", "body_radius"]:
		var before = arc.get(setting)
		for value in [-1.0, NAN, INF]:
			check_logs(setting + " must be from", func(): arc.set(setting, value))
		check_equal(arc.get(setting), before)
	arc.head = add(Node3D.new())
	arc.head.free()
	check(await finds_target(arc), "no target")
