extends "../support/walking.gd"
## LoamCharacter3D's own members. The character controller's cases are tested in the core, and in
## `movement.gd`.


func test_it_falls_lands_and_stays_put():
	add(Props.ground())
	walker = add(Props.character(Vector3(0, 3, 0)))
	await ticks(10)
	check(not walker.is_grounded() and walker.velocity.y < -1, "it is not falling")
	await ticks(60)
	check(walker.is_grounded(), "it has not landed")
	check_near(walker.position, Vector3.ZERO, 0.02)
	check_equal(await walk(Vector3.ZERO, 60), Vector3.ZERO)


func test_it_walks_at_the_speed_that_it_wants():
	await stand_on_ground()
	check_near(await walk(Vector3(3, 9, -4), 60), Vector3(3, 0, -4), 0.001)
	check_near(walker.velocity, Vector3(3, 0, -4), 0.001)


func test_it_jumps_to_its_jump_height_and_only_from_the_ground():
	await stand_on_ground()
	var start = walker.position.y
	var highest = start
	for tick in 45:
		walker.jump()
		await ticks()
		highest = maxf(highest, walker.position.y)
	check_near(highest - start, 1.0, 0.02)


func test_it_climbs_a_step_only_within_its_limit():
	await stand_on_ground()
	add(Props.box(Vector3(6, 0, 0), Vector3(10, 0.5, 10)))
	add(Props.box(Vector3(8, 0, 0), Vector3(10, 1.2, 10)))
	await walk(Vector3(4, 0, 0), 90)
	check_near(walker.position, Vector3(2.6, 0.25, 0), 0.03)
	walker.max_step_height = 0.4
	await ticks(30)
	check_near(walker.position.y, 0.6, 0.02)


func test_it_follows_the_clock_unless_told_not_to():
	await stand_on_ground()
	GameClock.time_scale = 60
	check_near((await walk(Vector3.RIGHT, 60)).x, 2.0, 0.001)
	GameClock.paused = true
	check_equal(await walk(Vector3.RIGHT, 10), Vector3.ZERO)
	walker.follow_clock = false
	check_near((await walk(Vector3.RIGHT, 60)).x, 1.0, 0.001)


func test_it_stops_with_the_tree_or_its_own_process_mode():
	await stand_on_ground()
	tree.paused = true
	check_equal(await walk(Vector3.RIGHT, 5), Vector3.ZERO)
	tree.paused = false
	walker.process_mode = Node.PROCESS_MODE_DISABLED
	check_equal(await walk(Vector3.RIGHT, 5), Vector3.ZERO)


func test_a_script_steers_it_on_the_same_tick():
	await stand_on_ground()
	var source = "extends LoamCharacter3D\nfunc _ready(): pass\n"
	source += "func _physics_process(_delta): desired_velocity.x = 6"
	walker = Props.character(Vector3(0, 0, 5))
	walker.set_script(Props.script(source))
	add(walker)
	await ticks(10)
	check_near(walker.position.x, 1.0, 0.001)


func test_a_teleport_ends_a_fall():
	add(Props.ground())
	walker = add(Props.character(Vector3(0, 20, 0)))
	await ticks(60)
	walker.teleport(Vector3(5, 50, 5))
	await ticks()
	check_near(walker.position, Vector3(5, 50, 5), 0.01)


func test_it_is_drawn_between_ticks_but_never_along_a_teleport():
	await stand_on_ground()
	Engine.physics_ticks_per_second = 15
	afterwards(func(): Engine.physics_ticks_per_second = 60)
	walker.get_global_transform_interpolated()
	await walk(Vector3(3, 0, 0), 4)
	for frame in 8:
		var before = walker.get_global_transform_interpolated().origin.x
		await tree.process_frame
		check_near(walker.get_global_transform_interpolated().origin.x - before, 0.05, 0.005)
	walker.teleport(Vector3(50, 0, 0))
	await tree.process_frame
	check_near(walker.get_global_transform_interpolated().origin.x, 50.0, 0.3)


func test_the_project_setting_picks_the_backend_unless_the_node_does():
	use_setting("loam/characters/backend", LoamCharacter3D.BACKEND_GODOT)
	await stand_on_ground()
	var other = Props.character(Vector3(5, 0, 0))
	other.backend = LoamCharacter3D.BACKEND_LOAM
	add(other)
	await ticks(10)
	check(walker.is_grounded() and other.is_grounded(), "one is in the air")
	var engine_says = func(body: CharacterBody3D): return body.is_on_floor()
	check_equal([engine_says.call(walker), engine_says.call(other)], [true, false])
	check_equal([walker.is_on_floor(), other.is_on_floor()], [true, true])


func test_without_a_shape_it_still_walks():
	add(Props.ground())
	walker = add(LoamCharacter3D.new())
	check_near(await walk(Vector3.RIGHT, 60), Vector3.RIGHT, 0.02)


func test_a_character_may_be_freed_by_a_script_that_hears_another_move():
	await stand_on_ground()
	var victim = add(Props.character(Vector3(5, 0, 0)))
	var source = "extends LoamCharacter3D\nvar victim\nfunc _notification(what):\n"
	source += "\tif what == NOTIFICATION_LOCAL_TRANSFORM_CHANGED and is_instance_valid(victim):\n"
	source += "\t\tvictim.free()\n\t\tjump()"
	walker.set_script(Props.script(source))
	walker.victim = victim
	walker.set_notify_local_transform(true)
	await walk(Vector3.RIGHT, 5)
	check(not is_instance_valid(victim) and walker.position.y > 0.1, "the script did not run")


func test_a_script_that_calls_is_on_floor_gets_loams_answer():
	await stand_on_ground()
	walker.set_script(Props.script("extends LoamCharacter3D\nfunc landed(): return is_on_floor()"))
	check(walker.landed(), "it is in the air")


func test_bad_numbers_are_refused():
	await stand_on_ground()
	check_logs("desired_velocity", func(): walker.desired_velocity = Vector3(NAN, 0, 0))
	check_logs("teleport", func(): walker.teleport(Vector3.INF))
	check_logs("knock_back", func(): walker.knock_back(Vector3.INF))
	check_logs("push_force", func(): walker.push_force = -1)
	check_logs("max_step_height", func(): walker.max_step_height = -1)
	await ticks()
	check_near(walker.position, Vector3.ZERO, 0.02)


func test_a_backend_out_of_range_is_refused():
	add(Props.ground())
	var body = add(Props.character())
	check_logs("backend", func(): body.backend = 7)
	body.desired_velocity = Vector3.RIGHT * 3
	await ticks(20)
	check_near(body.position.x, 1.0, 0.06, "its walk")


func test_many_in_one_spot_come_apart_as_they_walk():
	add(Props.ground())
	var bodies = range(40).map(func(_index): return add(Props.character()))
	for index in bodies.size():
		bodies[index].desired_velocity = Vector3.RIGHT.rotated(Vector3.UP, TAU * index / bodies.size()) * 6
	await ticks(120)
	var width = 2 * bodies[0].get_child(0).shape.radius
	for body in bodies:
		var overlaps = bodies.filter(func(it): return it.position.distance_to(body.position) < 0.98 * width)
		check_equal(overlaps, [body], "those inside one")
