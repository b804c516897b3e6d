extends "../support/dynamics.gd"


func test_a_cube_of_half_the_density_rests_half_under_at_every_rate():
	for rate in RATES:
		await use_rate(rate)
		pool()
		var sides = [0.1, 1.0, 3.0]
		var cubes = sides.map(
			func(it): return crate(Vector3(it * 5, it, 0), 500.0 * it ** 3, Vector3.ONE * it)
		)
		cubes[1].rotation = Vector3(0.4, 0.3, 0.2)
		await each_tick(15)
		for index in 3:
			var under = 0.5 - cubes[index].position.y / sides[index]
			check_near(under, 0.5, 0.01, "the share under of a %s m cube at %d Hz" % [sides[index], rate])
		check(cubes[1].basis.y.y > 0.999, "it floats askew: %s" % cubes[1].basis.y)
		clear()


func test_draught_follows_both_densities_and_a_denser_body_sinks():
	var water = pool()
	add(Props.box(Vector3(0, -5.5, 0), Vector3(40, 1, 40)))
	var slabs = [1.0, 200.0, 900.0, 1050.0].map(
		func(it): return crate(Vector3(it / 60, 0.5, 4 * signf(it - 1000)), it * 2, Vector3(2, 0.5, 2))
	)
	await each_tick(30)
	for slab in slabs.slice(0, 3):
		check_near(0.25 - slab.position.y, slab.mass / 4000, 0.003, "the draught of %s kg" % slab.mass)
	check_near(slabs[3].position.y, -4.75, 0.03, "the dense one's height")
	check(slabs.all(func(it): return it.sleeping), "some are still awake")
	water.density = 2100
	await each_tick(20)
	check_near(slabs[3].position.y, 0.0, 0.01, "its height in brine")


func test_every_kind_of_shape_floats_by_its_volume():
	pool()
	var wedge = ConvexPolygonShape3D.new()
	wedge.points = [Vector3.LEFT, Vector3.RIGHT, Vector3.FORWARD, Vector3.BACK, Vector3.UP, Vector3.DOWN]
	var volumes = {
		SphereShape3D.new(): PI / 6,
		CapsuleShape3D.new(): PI * 5 / 12,
		CylinderShape3D.new(): PI / 2,
		wedge: 4.0 / 3
	}
	var bodies = []
	for shape in volumes:
		var settings = {"mass": 500 * volumes[shape], "position": Vector3(4 * bodies.size(), 1, 0)}
		bodies.append(add(made(Props.with_shape(RigidBody3D.new(), shape), settings)))
		bodies[-1].rotation.x = 0.3
	var raft = crate(Vector3(-8, 1, 0), 1000)
	Props.with_shape(raft, BoxShape3D.new(), Vector3(1, 0, 0))
	await each_tick(15)
	for body in bodies + [raft]:
		check_near(body.position.y, 0.0, 0.015, "the height of %s" % body.get_child(0).shape)
	check(absf(bodies[1].basis.y.y) < 0.1, "the capsule does not lie on its side")


func test_drag_stops_a_drifter_and_a_low_weight_rights_a_buoy():
	var water = pool()
	var drifter = made(crate(Vector3.ZERO, 500), {"linear_damp_mode": RigidBody3D.DAMP_MODE_REPLACE})
	var buoy = crate(Vector3(0, 0, 8), 300, Vector3(0.5, 2, 0.5))
	made(
		buoy, {"center_of_mass_mode": 1, "center_of_mass": Vector3.DOWN * 0.8, "rotation": Vector3(2.5, 0, 0)}
	)
	drifter.linear_velocity.x = 3
	await each_tick(12)
	check(drifter.linear_velocity.length() < 0.02 and drifter.position.x < 3, "it drifts on")
	check(buoy.basis.y.y > 0.99, "the buoy leans: %s" % buoy.basis.y)
	water.drag = 0
	drifter.linear_velocity.x = 3
	await each_tick(1)
	check_near(drifter.linear_velocity.x, 3.0, 0.01, "the speed with no drag")


func test_only_bodies_inside_it_and_on_its_mask_float():
	var disc = made(CylinderShape3D.new(), {"radius": 5.0, "height": 4.0})
	add(Props.with_shape(LoamWater3D.new(), disc, Vector3.DOWN * 2))
	var inside = crate(Vector3(2, 0, 0), 500)
	var in_the_corner = crate(Vector3(4.6, 0, 4.6), 500)
	var masked = made(crate(Vector3(-2, 0, 0), 500), {"collision_layer": 2})
	await each_tick(1)
	check_near(inside.position.y, 0.0, 0.01, "the height inside")
	check(in_the_corner.position.y < -4 and masked.position.y < -4, "it floats what it should not")


func test_a_sleeper_follows_the_surface_and_falls_when_the_water_goes():
	var water = pool()
	var cube = crate(Vector3.ZERO, 500)
	await each_tick(3)
	check(cube.sleeping, "it is awake")
	water.position.y += 1
	await each_tick(10)
	check_near(cube.position.y, 1.0, 0.01, "its height after the tide")
	water.free()
	await each_tick(1)
	check(cube.position.y < -3, "it hangs in the air")


func test_a_prop_that_is_dropped_on_a_sleeping_raft_weighs_it_down():
	pool()
	var raft = crate(Vector3(0, 0.15, 0), 400, Vector3(2, 0.5, 2))
	await each_tick(3)
	var load = crate(Vector3(0, 1, 0), 400, Vector3.ONE / 2)
	await each_tick(10)
	check_near(raft.position.y, 0.05, 0.005, "the laden raft's height")
	load.free()
	await each_tick(6)
	check_near(raft.position.y, 0.15, 0.005, "the empty raft's height")


func test_ripples_move_nothing():
	var water = pool()
	var cube = crate(Vector3.ZERO, 500)
	await each_tick(1, func(): water.add_ripple(Vector3(0.6, 0, 0), 1.0, 0.5))
	check_near(cube.position, Vector3.ZERO, 0.001, "its place")


func test_the_terrains_river_floats_things_and_dry_land_does_not():
	var terrain = add(Props.terrain())
	add(Props.camera(Vector3(0, 20, -68)))
	terrain.finish_loading()
	var level = terrain.get_water_level()
	var deepest = range(-80, -56).reduce(
		func(best, z): return z if terrain.height_at(0, z) < terrain.height_at(0, best) else best
	)
	var cube = crate(Vector3(0, level + 1, deepest), 62.5, Vector3.ONE / 2)
	var buried = crate(Vector3(0, level - 3, -20), 1)
	await each_tick(1)
	check(buried.position.y < level - 7, "a body in a cellar floats")
	await each_tick(8)
	check_near(cube.position.y, level, 0.005, "the cube's height")
	terrain.water_density = 0
	await each_tick(2)
	check(cube.position.y < level - 0.3, "it floats in water with no density")


func test_a_raft_dips_by_the_weight_of_a_character_at_every_rate():
	for rate in RATES:
		await use_rate(rate)
		pool()
		var raft = crate(Vector3(0, 0.2, 0), 200, Vector3(2, 0.5, 2))
		var rider = add(Props.character(Vector3(0, 0.6, 0)))
		await each_tick(6)
		check_near(raft.position.y, 0.18, 0.002, "the raft's height under 80 kg at %d Hz" % rate)
		rider.mass = 400
		await each_tick(6)
		check_near(raft.position.y, 0.1, 0.004, "its height under 400 kg")
		check(rider.is_grounded(), "the rider is not on it")
		check_near(rider.position, Vector3(0, 0.35, 0), 0.05, "the rider's place")
		rider.free()
		await each_tick(6)
		check_near(raft.position.y, 0.2, 0.002, "its height alone")
		clear()


func test_a_character_crosses_on_crates_which_dip():
	for rate in RATES:
		await use_rate(rate)
		pool()
		for side in [-1, 1]:
			add(Props.box(Vector3(side * 5.6, -0.7, 0), Vector3(4, 2, 4)))
		var crates = range(5).map(
			func(it): return crate(Vector3(1.42 * (it - 2), 0.1, 0), 200, Vector3(1.3, 0.5, 1.3))
		)
		var walker = add(Props.character(Vector3(-5, 0.3, 0)))
		await each_tick(3)
		var rest = crates[2].position.y
		var lowest = [INF, INF]
		walker.desired_velocity.x = 3
		var watch = func():
			lowest[0] = minf(lowest[0], crates[2].position.y)
			lowest[1] = minf(lowest[1], walker.position.y)
		await each_tick(3.6, watch)
		check(walker.position.x > 4.5 and lowest[1] > 0, "at %d Hz it got to %s" % [rate, walker.position])
		check(rest - lowest[0] > 0.025, "the crate dipped by %s" % (rest - lowest[0]))
		clear()


func test_a_character_stands_still_on_a_light_prop_on_the_ground():
	add(Props.ground())
	for mass in [0.2, 1.0, 20.0]:
		var box = crate(Vector3(0, 0.25, mass * 10 / 3), mass, Vector3(1, 0.5, 1))
		var rider = add(Props.character(box.position + Vector3(0.3, 1.0, 0.2)))
		await each_tick(2)
		var heights = []
		await each_tick(1, func(): heights.append(rider.position.y))
		check(
			heights.min() > 0.45 and heights.max() - heights.min() < 0.002,
			"%s kg: %s" % [mass, [heights.min(), heights.max()]]
		)
		check_near(box.position, Vector3(0, 0.25, mass * 10 / 3), 0.04, "the prop's place")


func test_bad_values_are_refused():
	var water = pool()
	for property in ["density", "drag", "righting"]:
		var before = water.get(property)
		for bad in [-1.0, NAN]:
			check_logs(property, func(): water.set(property, bad))
		check_equal(water.get(property), before, property)
	check_logs("add_ripple", func(): water.add_ripple(Vector3.INF))
	check_logs("finite radius", func(): water.add_ripple(Vector3.ZERO, NAN))
