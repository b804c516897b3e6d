extends "../support/case.gd"
## The contract of movement among Godot's own bodies, at each tick rate. Where move_and_slide() can keep it
## too, a test runs on both backends.

const Props := preload("../support/props.gd")
const LOAM := [LoamCharacter3D.BACKEND_LOAM]
const BOTH := [LoamCharacter3D.BACKEND_LOAM, LoamCharacter3D.BACKEND_GODOT]

var walker


## Runs `trial` for each rate and backend, with a character that has settled on the ground at the origin.
func everywhere(backends, trial):
	afterwards(func(): Engine.physics_ticks_per_second = 60)
	for rate in [30, 60, 120]:
		for backend in backends:
			var known = failures.size()
			Engine.physics_ticks_per_second = rate
			add(Props.ground())
			walker = add(Props.character())
			walker.backend = backend
			await each_tick(0.3)
			await trial.call()
			for index in range(known, failures.size()):
				failures[index] += ", at %d Hz on backend %d" % [rate, backend]
			stage.get_children().map(func(child): child.free())


## Where it was, and whether it was grounded, after each tick.
func walk(velocity, seconds, jumping = false):
	var trail = []
	walker.desired_velocity = velocity
	for tick in roundi(seconds * Engine.physics_ticks_per_second):
		if jumping:
			walker.jump()
		await tree.physics_frame
		trail.append({"at": walker.position, "grounded": walker.is_grounded()})
	return trail


## It rises along x from x = 1.
func add_ramp(degrees):
	var turn = Basis(Vector3.BACK, deg_to_rad(degrees))
	var ramp = Props.box(Vector3.RIGHT + turn * Vector3(14, -1, 0), Vector3(32, 2, 10))
	ramp.basis = turn
	return add(ramp)


func _slide_along_a_wall():
	add(Props.box(Vector3(0.905, 2, 0), Vector3(1, 4, 100)))
	var trail = await walk(Vector3(1, 0, 1).normalized() * 4, 5)
	check_near(walker.position.z, 14.14, 0.28)
	check(trail.all(func(it): return it.at.x < 0.015), "it went into the wall")
	var strides = range(1, trail.size()).map(func(i): return trail[i].at.z - trail[i - 1].at.z)
	check(strides.min() > 2.0 / Engine.physics_ticks_per_second, "it stalled")
	add(Props.box(Vector3(0, 2, 16), Vector3(10, 4, 1)))
	var corner = (await walk(walker.desired_velocity, 1)).back().at
	trail = await walk(walker.desired_velocity, 0.5)
	check(trail.all(func(it): return it.at.distance_to(corner) < 0.001), "it jitters in the corner")


func test_it_slides_along_a_wall_into_a_corner():
	await everywhere(BOTH, _slide_along_a_wall)


func _climb_a_ramp():
	add_ramp(44)
	await walk(Vector3(4, 0, 0), 2)
	check(walker.is_grounded() and walker.position.y > 3, "it is at %s" % walker.position)


func test_it_climbs_44_degrees():
	await everywhere(BOTH, _climb_a_ramp)


func _jump_at_cliffs():
	for degrees in [46, 80]:
		var ramp = add_ramp(degrees)
		walker.teleport(Vector3.ZERO)
		var trail = await walk(Vector3(4, 0, 0), 3, true)
		check(
			trail.all(func(it): return it.at.y < (0.02 if it.grounded else 1.05)), "it climbed %d°" % degrees
		)
		ramp.free()


func test_46_and_80_degrees_are_never_ground():
	await everywhere(LOAM, _jump_at_cliffs)


func _try_steps():
	for height in [0.25, 0.35]:
		var step = add(Props.box(Vector3(20.5, 0, 0), Vector3(40, 2 * height, 100)))
		for velocity in [Vector3(0.5, 0, 0), Vector3(12, 0, 0), Vector3(1, 0, 4)]:
			walker.teleport(Vector3.ZERO)
			await walk(velocity, maxf(0.8 / velocity.x, 0.3))
			check_near(walker.position.y, height if height < 0.3 else 0.0, 0.01, "y at %s" % velocity)
		step.free()


func test_a_low_step_always_passes_and_a_tall_one_never_does():
	await everywhere(LOAM, _try_steps)


func _stand_on_a_slope():
	add_ramp(30)
	walker.teleport(Vector3(21, 11.7, 0))
	var spot = (await walk(Vector3.ZERO, 0.5)).back().at
	await walk(Vector3.ZERO, 10)
	check_near(walker.position, spot, 0.001)


func test_standing_on_30_degrees_does_not_drift():
	await everywhere(BOTH, _stand_on_a_slope)


func _run_down_a_slope():
	add_ramp(30)
	walker.teleport(Vector3(21, 11.7, 0))
	await walk(Vector3.ZERO, 0.5)
	check((await walk(Vector3(-8, 0, 0), 3)).all(func(it): return it.grounded), "it left the ground")
	check_near(walker.position, Vector3(-3, 0, 0), 0.05)


func test_running_down_30_degrees_stays_grounded():
	await everywhere(LOAM, _run_down_a_slope)


func _jump_under_a_ceiling():
	add(Props.box(Vector3(0, 2.5, 0), Vector3(10, 1, 10)))
	walker.jump()
	var heights = (await walk(Vector3.ZERO, 0.4)).map(func(it): return it.at.y)
	check_near(heights.max(), 0.2, 0.02)
	check(walker.is_grounded(), "it stuck to the ceiling")


func test_a_ceiling_stops_a_jump():
	await everywhere(BOTH, _jump_under_a_ceiling)


func _ride_platforms():
	var source = """extends AnimatableBody3D
var time = 0.0
var velocity = Vector3.ZERO
var spin = 0.0
func _physics_process(delta):
	time += delta
	transform = Transform3D(Basis(Vector3.UP, spin * time), Vector3.UP * 20 + velocity * time)
"""
	var spot = Vector3(2, 0.5, 1)
	var motions = [
		[Vector3.UP * 5, 0.0], [Vector3.DOWN * 5, 0.0], [Vector3(6, 0, 0), 0.0], [Vector3.ONE, 1.5]
	]
	for index in 2 * motions.size():
		var platform = Props.box(Vector3.UP * 20, Vector3(8, 1, 8), Props.script(source).new())
		platform.sync_to_physics = index % 2 == 0
		add(platform)
		walker.teleport(platform.transform * spot)
		walker.rotation.y = 0
		await each_tick(0.1)
		platform.time = 0.0
		platform.velocity = motions[index >> 1][0]
		platform.spin = motions[index >> 1][1]
		for frame in 60:
			await tree.process_frame
			check_near(platform.to_local(walker.position), spot, 0.02, "the feet on platform %d" % index)
		check_near(walker.basis.x, platform.basis.x, 0.01, "its turn")
		check(platform.position.distance_to(Vector3.UP * 20) > 1.5, "the platform did not move")
		platform.free()


func test_the_feet_stay_on_lifts_and_platforms():
	await everywhere(LOAM, _ride_platforms)


func _hit_a_thin_wall():
	add(Props.box(Vector3(10.025, 2, 0), Vector3(0.05, 4, 10)))
	await walk(Vector3(100, 0, 0), 0.5)
	check_near(walker.position.x, 9.6, 0.02)


func test_nothing_passes_5_centimetres_at_100_metres_a_second():
	await everywhere(BOTH, _hit_a_thin_wall)


func _share_a_spot():
	add_ramp(30)
	walker.teleport(Vector3(11, 6, 0))
	var twin = add(Props.character(walker.position))
	await walk(Vector3.ZERO, 1)
	var apart = twin.position - walker.position
	check(walker.is_grounded() and twin.is_grounded(), "one is in the air")
	check_near(Vector2(apart.x, apart.z).length(), 0.81, 0.02)
	check_near(apart.y, apart.x * tan(PI / 6), 0.01)


func test_two_on_one_spot_of_a_slope_end_side_by_side():
	await everywhere(LOAM, _share_a_spot)


func _fly():
	walker.motion_mode = CharacterBody3D.MOTION_MODE_FLOATING
	await walk(Vector3(1, 2, 0), 1)
	await walk(Vector3.ZERO, 0.5)
	check_near(walker.position, Vector3(1, 2, 0), 0.02)


func test_a_floating_one_flies():
	await everywhere(BOTH, _fly)


func _take_a_blow():
	walker.knock_back(Vector3(6, 0, 0))
	await walk(Vector3.ZERO, 1)
	check_near(walker.position.x, 1.5, 0.11)
	check_near(walker.velocity, Vector3.ZERO, 0.001)


func test_it_takes_a_knock_back():
	await everywhere(BOTH, _take_a_blow)


func _push_crates():
	for mass in [0.5, 20.0, 100000.0]:
		var crate = Props.box(Vector3(1.5, 0.5, 0), Vector3.ONE, RigidBody3D.new())
		crate.mass = mass
		crate.lock_rotation = true
		add(crate)
		walker.teleport(Vector3.ZERO)
		walker.desired_velocity = Vector3(2, 0, 0)
		await each_tick(2, func(): check(crate.linear_velocity.length() < 2.5, "%s kg was flung" % mass))
		check_near(crate.position.x, 4.7 if mass < 100 else 1.5, 0.5 if mass < 100 else 0.01, "%s kg" % mass)
		crate.free()


func test_it_pushes_light_bodies_along_and_heavy_ones_not_at_all():
	await everywhere(LOAM, _push_crates)
