extends "../support/dynamics.gd"


func test_it_stretches_less_than_two_percent_under_its_rated_load_at_every_rate():
	for rate in RATES:
		await use_rate(rate)
		var ropes = []
		for setting in [[500, 4], [5, 1], [20000, 20]]:
			var top = Vector3(ropes.size() * 50, 0, 0)
			var load = crate(top + Vector3.DOWN * (setting[1] + 0.5), setting[0])
			ropes.append(rope(top, {"rated_load": setting[0]}))
			ropes[-1].tie(load, load.position + Vector3.UP / 2)
		var most = [0.0]
		var watch = func():
			for it in ropes:
				most[0] = maxf(
					most[0], it.end_node.to_global(it.end_offset).distance_to(it.position) / it.length
				)
		await each_tick(5, watch)
		check(most[0] > 1.0 and most[0] < 1.02, "at %d Hz a rope was %s of its length" % [rate, most[0]])
		for it in ropes:
			var weight = (it.rated_load + it.length * it.mass_per_meter) * GRAVITY
			check_near(it.get_tension() / weight, 1.0, 0.03, "tension over weight")
		clear()


func test_at_rest_it_is_a_catenary():
	var line = rope(Vector3(-3, 0, 0), {"end_node": marker(Vector3(3, 0, 0)), "length": 4 * sinh(1.5)})
	await each_tick(10)
	check(line.get_points().size() > 20, "it has too few points")
	for point in line.get_points():
		check_near(point.y, 2 * (cosh(point.x / 2) - cosh(1.5)), 0.02, "the height at %s" % point.x)


func test_it_lies_on_the_world_and_drapes_over_a_beam():
	add(Props.ground())
	add(Props.box(Vector3(0, 2, 0), Vector3(0.4, 0.4, 4)))
	var line = rope(Vector3(-3, 3, 0), {"end_node": marker(Vector3(3, 3, 0)), "length": 6.0})
	await ticks(2)
	line.reel(16, 6)
	await each_tick(6)
	var points = Array(line.get_points())
	check(points.any(func(it): return absf(it.x) < 0.2 and it.y > 2.2), "it is not on the beam")
	check_near(points.map(func(it): return it.y).min(), line.radius, 0.015, "its lowest point")
	line.collision_mask = 2
	await each_tick(3)
	check(Array(line.get_points()).any(func(it): return it.y < -2), "it lies on what is not on its mask")


func test_it_pulls_both_bodies_and_keeps_their_momentum():
	var ends = [crate(Vector3.ZERO, 10), crate(Vector3(5, 0, 0), 40)]
	for body in ends:
		made(body, {"gravity_scale": 0.0, "linear_damp_mode": RigidBody3D.DAMP_MODE_REPLACE})
	var line = rope(Vector3(0.5, 0, 0), {"mass_per_meter": 0.01}, ends[0])
	line.tie(ends[1], Vector3(4.5, 0, 0))
	line.reel(2, 1)
	await each_tick(2)
	check_near(ends[1].position.x - ends[0].position.x, 2.9, 0.2, "the gap")
	check_near(ends[0].position.lerp(ends[1].position, 0.8).x, 4.0, 0.01, "their centre of mass")


func test_a_character_reels_a_crate_in():
	add(Props.ground())
	var box = crate(Vector3(8, 0.5, 0), 60)
	var holder = add(Props.character())
	var tongue = rope(Vector3(0, 1.4, 0), {}, holder)
	tongue.tie(box, Vector3(7.5, 0.6, 0))
	tongue.reel(2, 3)
	await each_tick(4)
	check_near(box.position.x, 1.8, 0.7, "the crate's place")
	check(holder.position.length() < 1.0, "the character was dragged to %s" % holder.position)
	check_equal(tongue.length, 2.0, "length")
	holder.desired_velocity.x = -2
	await each_tick(3)
	check(box.position.x < -1, "the crate was towed only to %s" % box.position)


func test_a_character_swings_and_keeps_its_speed_when_it_lets_go():
	for rate in RATES:
		await use_rate(rate)
		var swinger = add(Props.character(Vector3(-4, -4, 0)))
		var tongue = rope(Vector3.UP, {}, swinger)
		tongue.tie(marker(Vector3.ZERO), Vector3.ZERO)
		var reaches = []
		while swinger.position.x < 0 and reaches.size() < 3 * rate:
			await ticks()
			reaches.append(tongue.global_position.length())
		check(reaches.max() < 5.1, "at %d Hz the rope reached %s" % [rate, reaches.max()])
		var speed = swinger.velocity.x
		check_near(speed, sqrt(2 * GRAVITY * 2), 0.6, "the speed at the bottom at %d Hz" % rate)
		tongue.end_node = null
		await each_tick(0.3)
		check_near(swinger.velocity.x, speed, 0.6, "the speed in flight")
		clear()


func test_it_winches_a_character_up_and_leashes_one_that_walks_away():
	add(Props.ground())
	var climber = add(Props.character())
	var line = rope(Vector3(0, 6, 0))
	line.tie(climber, Vector3.UP)
	climber.desired_velocity.x = 4
	await each_tick(2)
	check(climber.position.x < 1.5, "it walked to %s" % climber.position)
	climber.desired_velocity.x = 0
	line.reel(1, 2)
	await each_tick(4)
	check_near(climber.position.distance_to(Vector3(0, 5, 0)), 1.0, 0.05, "its distance from the hook")


func test_a_reel_waits_for_a_load_past_its_rating():
	add(Props.ground())
	var block = crate(Vector3(0, 0.5, 0), 2000)
	var line = rope(Vector3(0, 5, 0))
	line.tie(block, Vector3.UP)
	line.reel(1, 2)
	await each_tick(3)
	check(block.position.y < 0.52 and line.length > 3.8, "it lifted four times its rating")
	block.mass = 400
	await each_tick(3)
	check_near(block.position.y, 3.5, 0.05, "the lighter block's height")


func test_it_hangs_free_when_what_it_was_tied_to_is_freed_and_holds_to_what_is_frozen():
	var box = made(crate(Vector3(3, 0, 0), 10), {"freeze": true})
	var line = rope(Vector3.ZERO, {"end_node": box})
	await each_tick(1)
	check_near(line.get_points()[-1], Vector3(3, 0, 0), 0.001, "its end")
	box.free()
	await each_tick(12)
	check_equal(line.end_node, null, "end_node")
	check_near(line.get_points()[-1], Vector3(0, -4, 0), 0.15, "its free end")


func test_a_teleported_holder_takes_its_rope_along():
	add(Props.ground())
	var holder = add(Props.character())
	var line = rope(Vector3(0, 1.5, 0), {"length": 1.0}, holder)
	await each_tick(1)
	holder.teleport(Vector3(60, 0, 0))
	await each_tick(0.2)
	check_near(holder.position, Vector3(60, 0, 0), 0.05, "the holder's place")
	check_near(line.get_points()[-1], Vector3(60, 0.5, 0), 0.2, "the rope's end")


func test_bad_values_are_refused():
	var line = rope(Vector3.ZERO)
	for property in ["length", "rated_load", "mass_per_meter", "radius", "segment_length"]:
		var before = line.get(property)
		for bad in [0.0, NAN, 1e9]:
			check_logs(property, func(): line.set(property, bad))
		check_equal(line.get(property), before, property)
	check_logs("end_offset", func(): line.end_offset = Vector3.INF)
	check_logs("needs a node", func(): line.tie(null, Vector3.ONE))
	check_logs("m away", func(): line.tie(stage, Vector3(5000, 0, 0)))
	check_logs("reel needs", func(): line.reel(2, -1))


func test_a_character_stands_firm_under_a_pull_that_its_feet_can_hold():
	add(Props.ground())
	var holder = add(Props.character())
	var tongue = rope(Vector3.UP, {"rated_load": 60.0}, holder)
	await ticks(2)
	tongue.tie(marker(Vector3(8, 1, 0)), Vector3(8, 1, 0))
	tongue.reel(1, 3)
	await each_tick(4)
	check(
		holder.position.x < 0.1 and tongue.get_tension() > 500,
		"%s N took it to %s" % [tongue.get_tension(), holder.position]
	)
