extends "../support/twins.gd"
## A controller script for a CharacterBody3D, with only its `extends` line changed.


func _walk_and_jump():
	add(Props.ground())
	var bodies = await pair()
	give(bodies, "wish", Vector3(5, 0, 0))
	await wait(1)
	check_alike(bodies, "after a walk")
	check_near(bodies[0].get_real_velocity(), Vector3(5, 0, 0), 0.01)
	give(bodies, "leap", 4.5)
	await wait(0.45)
	check(bodies[0].position.y > 1, "it has not jumped")
	check_alike(bodies, "at the top of a jump")
	await wait(1)
	check_alike(bodies, "after landing")


func test_it_walks_and_jumps_as_a_stock_body_does():
	await at_each_rate(_walk_and_jump)


func _cross_slopes():
	for is_constant in [false, true]:
		add(Props.ground())
		ramp(25)
		var bodies = await pair({"floor_constant_speed": is_constant}, Vector3(8, 3, 0))
		for wish in [Vector3(3, 0, 0), Vector3(-3, 0, 0), Vector3(2, 0, 2), Vector3.ZERO]:
			var starts = bodies.map(func(it): return it.position)
			give(bodies, "wish", wish)
			await wait(1)
			var what = "a second at %s, constant speed %s" % [wish, is_constant]
			check_near(bodies[0].position - starts[0], bodies[1].position - starts[1], 0.05, what)
		check_near(bodies[0].get_floor_normal(), bodies[1].get_floor_normal(), 0.01, "the normal")
		check_near(bodies[0].get_floor_angle(), deg_to_rad(25), 0.01, "the angle")
		clear()


func test_its_speed_on_slopes_is_a_stock_bodys():
	await at_each_rate(_cross_slopes)


func _meet_walls_and_ceilings():
	add(Props.ground())
	add(Props.box(Vector3(2, 2, 0), Vector3(1, 4, 60)))
	add(Props.box(Vector3(-4, 2.8, 0), Vector3(4, 1, 60)))
	var bodies = await pair()
	for wish in [Vector3(3, 0, 0), Vector3(3, 0, 0.5), Vector3(3, 0, 2)]:
		give(bodies, "wish", wish)
		await wait(1)
		check_alike(bodies, "pushing at %s" % wish)
		check_near(bodies[0].get_wall_normal(), Vector3.LEFT, 0.01)
	give(bodies, "wish", Vector3(-5, 0, 0))
	await wait(1)
	give(bodies, "wish", Vector3.ZERO)
	give(bodies, "leap", 6.0)
	var states = []
	await each_tick(1, func(): states.append([bodies[0].is_on_ceiling_only(), bodies[0].velocity.y]))
	check_equal(states.filter(func(it): return it[0]), [[true, 0.0]], "the ticks on the ceiling")


func test_walls_and_ceilings_change_its_velocity_as_a_stock_bodys():
	await at_each_rate(_meet_walls_and_ceilings)


func _climb_stairs():
	add(Props.ground())
	stairs()
	var body = controller()
	await wait(0.2)
	for way in [1, -1]:
		body.wish = Vector3(3 * way, 0, 0)
		var stumbles = []
		var watch = func(): stumbles.append(not body.is_on_floor_only() or absf(body.velocity.x) < 3)
		await wait(0.1)
		await each_tick(1.5, watch)
		check_equal(stumbles.count(true), 0, "its stumbles")
		check_near(body.position.y, maxf(1.6 * way, 0), 0.01, "its height")


func test_it_climbs_stairs_and_comes_down_them_without_touching_a_wall():
	await at_each_rate(_climb_stairs)


func _ride():
	for on_leave in [
		CharacterBody3D.PLATFORM_ON_LEAVE_ADD_VELOCITY, CharacterBody3D.PLATFORM_ON_LEAVE_DO_NOTHING
	]:
		var lift = add(Props.box(Vector3(0, -0.5, 0), Vector3(20, 1, 20), AnimatableBody3D.new()))
		lift.sync_to_physics = false
		var body = controller("LoamCharacter3D", Vector3.ZERO, {"platform_on_leave": on_leave})
		var ignorer = controller("LoamCharacter3D", APART, {"platform_floor_layers": 2})
		await wait(0.3)
		var move = func(): lift.position += Vector3(2, 1, 0) / rate
		await each_tick(1, move)
		check_near(body.position, Vector3(2, 1, 0), 2.5 / rate)
		check_near(body.get_platform_velocity(), Vector3(2, 1, 0), 0.01)
		check_near(ignorer.position.x, 0.0, 0.001, "one that ignores the layer")
		body.leap = 4.0
		await body.floor_exited
		var velocity = body.velocity
		await ticks()
		var kept = (
			Vector3(2, 1, 0) if on_leave == CharacterBody3D.PLATFORM_ON_LEAVE_ADD_VELOCITY else Vector3.ZERO
		)
		check_near(velocity, Vector3.UP * 4 + kept, 0.01, "its velocity as it leaves")
		clear()


func test_it_rides_platforms_by_the_inherited_settings():
	await at_each_rate(_ride)


func test_it_moves_at_once_and_only_when_its_script_says():
	add(Props.ground())
	var body = add(Props.character(Vector3.UP * 5))
	await tree.physics_frame
	body.velocity = Vector3(6, 0, 0)
	body.move_and_slide()
	check_near(body.position, Vector3(0.1, 5, 0), 1e-4)
	await ticks(30)
	check_near(body.position, Vector3(0.1, 5, 0), 1e-4, "its place later")
	check_equal(body.velocity, Vector3(6, 0, 0))
	body.desired_velocity = Vector3.ZERO
	await ticks(90)
	check(body.is_on_floor(), "Loam has not taken it back")


func test_a_velocity_given_before_its_first_tick_is_the_scripts():
	var body = Props.script("extends LoamCharacter3D\nfunc _physics_process(_delta): move_and_slide()").new()
	body.velocity = Vector3(10, 0, 0)
	add(Props.ground())
	var spawner = add(
		(
			Props
			. script(
				"extends Node\nvar body\nfunc _physics_process(_d): if not body.get_parent(): add_child(body)"
			)
			. new()
		)
	)
	spawner.body = body
	await ticks(10)
	check_equal(body.velocity, Vector3(10, 0, 0))


func test_the_snap_length_decides_whether_it_follows_a_slope_down():
	add(Props.ground())
	ramp(30)
	var bodies = [0.0, 0.1].map(
		func(it): return controller("LoamCharacter3D", Vector3(20, 10.6, it * 50), {"floor_snap_length": it})
	)
	await wait(0.5)
	give(bodies, "wish", Vector3(-5, 0, 0))
	await ticks(4)
	check_equal(bodies.map(func(it): return it.is_on_floor()), [false, true])
	bodies[0].floor_snap_length = 1.0
	bodies[0].apply_floor_snap()
	check(bodies[0].is_on_floor(), "it did not snap")
	check_near(bodies[0].position.y, bodies[1].position.y, 0.01)


func test_locked_axes_hold_against_a_slanting_wall():
	add(Props.ground())
	add(Props.box(Vector3(3, 1, 0), Vector3(1, 2, 20))).rotation_degrees.y = 40
	var body = controller("LoamCharacter3D", Vector3.ZERO, {"axis_lock_linear_z": true})
	body.wish = Vector3(4, 0, 1)
	await wait(2)
	check_near(body.position, Vector3(3 - 0.9 / cos(deg_to_rad(40)), 0, 0), 0.01)


func test_with_another_up_direction_godot_moves_it():
	var ceiling = add(Props.box(Vector3(0, 3, 0), Vector3(20, 1, 20)))
	var body = controller("LoamCharacter3D", Vector3.ZERO, {"up_direction": Vector3.DOWN, "is_idle": true})
	var landings = listed(body.floor_entered)
	var rise = func():
		body.velocity = Vector3.UP * 2
		body.move_and_slide()
	await each_tick(1, rise)
	check_equal([body.is_on_floor(), landings.size(), body.get_contacts()[0].collider], [true, 1, ceiling])
	check_near(body.get_floor_normal(), Vector3.DOWN, 0.01)


func test_it_lands_on_another_character_and_its_slide_collision_says_so():
	add(Props.ground())
	var mob = add(Props.character())
	var body = controller("LoamCharacter3D", Vector3(0.1, 3, 0))
	await wait(1)
	check_near(body.position.y, 1.79, 0.02)
	check_near(mob.position, Vector3.ZERO, 0.01, "the mob")
	body.velocity.y = -1
	body.move_and_slide()
	check_equal([body.is_on_floor(), body.get_slide_collision_count()], [true, 1])
	var collision: KinematicCollision3D = body.get_slide_collision(0)
	check(collision.get_collider() == mob and collision.get_normal().y > 0.9, "it is not the mob's top")
	check_logs("no collision 1", body.get_slide_collision.bind(1))


func test_a_knock_back_adds_to_the_scripts_move_and_dies_away():
	add(Props.ground())
	var body = controller()
	await wait(0.2)
	body.knock_back(Vector3(6, 0, 0))
	await wait(1)
	check_near(body.position.x, 1.5, 0.1)


func test_a_save_in_mid_jump_keeps_its_velocity():
	add(Props.ground())
	var body = keep(controller(), "hero")
	body.leap = 6.0
	await wait(0.4)
	save()
	await wait(0.3)
	var then = body.position
	await wait(1)
	restore()
	await wait(0.3)
	check_near(body.position, then, 0.03)


func test_a_signal_handler_may_free_it_in_mid_move():
	add(Props.ground())
	var body = add(Props.character(Vector3.UP))
	body.floor_entered.connect(func(_speed): body.queue_free())
	body.floor_entered.connect(func(_speed): stage.remove_child(body))
	await tree.physics_frame
	body.velocity = Vector3.DOWN * 100
	check(body.move_and_slide(), "it touched nothing")
	await ticks(2)
	check(not is_instance_valid(body), "it did not land")
