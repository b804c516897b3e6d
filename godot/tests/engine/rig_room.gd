extends "../support/trackers.gd"
## LoamXRRig3D while the player walks about the play area.


func play_area(rig):
	return rig.get_node("Origin").global_position * Vector3(1, 0, 1)


func test_the_body_follows_the_head_up_a_step_and_the_play_area_stays_still():
	var rig = await start()
	add(Props.box(Vector3(2, 0.1, 0), Vector3(2, 0.2, 4)))
	var drift = [0.0]
	await walk(Vector3(2, 0, 0.5), func(): drift.append(play_area(rig).length()))
	check_near(rig.global_position, Vector3(2, 0.2, 0.5), 0.015)
	check_near(rig.head.global_position.y, 1.8, 0.015)
	check(drift.max() < 0.005, "the play area slid %s m" % drift.max())
	check_equal(rig.desired_velocity, Vector3.ZERO)


func test_the_head_leans_over_a_table_and_along_it():
	var rig = await start()
	add(Props.box(Vector3(1, 0.45, 0), Vector3(1, 0.9, 6)))
	await walk(Vector3(0.7, 0, 0))
	await walk(Vector3(0, 0, 1))
	check_near(rig.global_position, Vector3(0.1, 0, 1), 0.03)
	check_near(rig.head.global_position, Vector3(0.7, 1.6, 1), 0.015)
	check_equal(darkness(rig), 0.0)
	check_near(await teleport(rig), under_head(rig), 0.015)


func test_walking_through_a_wall_gives_darkness_and_no_teleport_until_the_player_steps_back():
	var rig = await start()
	add(Props.box(Vector3(1.05, 2, 0), Vector3(0.1, 4, 40)))
	for stride in [0.95, 0.35, 2.0]:
		await walk(Vector3(stride, 0, 0))
		check_equal([darkness(rig), await teleport(rig)], [1.0, Vector3.INF])
		check(rig.global_position.x < 0.61, "the body is at %s" % rig.global_position)
	await walk(Vector3(-0.9, 0, 0))
	check_equal(darkness(rig), 0.0)
	check((await teleport(rig)).x < 0.61, "it cannot teleport on its own side")


func test_a_pause_is_no_way_to_look_through_a_wall():
	var rig = await start()
	add(Props.box(Vector3(1.05, 2, 0), Vector3(0.1, 4, 4)))
	tree.paused = true
	await walk(Vector3(1.5, 0, 0))
	tree.paused = false
	check_equal(darkness(rig), 1.0)


func test_recentring_the_headset_moves_nobody():
	var rig = await start()
	await walk(Vector3(2, 0, 0))
	stand(EYES)
	await ticks(30)
	check_near(rig.head.global_position, Vector3(2, 1.6, 0), 0.015)


func test_a_platform_desired_velocity_and_a_knock_all_carry_the_play_area():
	var rig = await start()
	var platform = Props.box(Vector3(0, 0.5, 0), Vector3(20, 1, 20), AnimatableBody3D.new())
	platform.sync_to_physics = false
	add(platform)
	rig.teleport(Vector3.UP)
	await ticks(10)
	listen(tree.physics_frame, func(): platform.position.x += 0.03)
	await walk(Vector3(-1, 0, 1))
	check_near(rig.head.global_position - platform.position, Vector3(-1, 2.1, 1), 0.02, "on a platform")
	rig.desired_velocity = Vector3(0, 0, -2)
	await walk(Vector3(0, 0, 0.9))
	rig.desired_velocity = Vector3.ZERO
	check_near(rig.head.global_position - platform.position, Vector3(-1, 2.1, -0.1), 0.05, "on the move")
	rig.knock_back(Vector3(0, 0, 6))
	await ticks(60)
	check_near(rig.head.global_position - platform.position, Vector3(-1, 2.1, 1.4), 0.1, "after a knock")
	check_near(under_head(rig), rig.global_position, 0.01)


func test_the_player_moves_while_the_clock_is_paused():
	var rig = await start()
	GameClock.paused = true
	await walk(Vector3(1, 0, 0))
	check_near(rig.global_position.x, 1.0, 0.01)
	check_near(await teleport(rig), rig.global_position, 0.015)


func test_the_head_leans_over_a_ledge_and_the_body_stays_on_it():
	var rig = await start()
	add(Props.box(Vector3(0, 1, 0), Vector3(1, 2, 1)))
	rig.teleport(Vector3.UP * 2)
	await ticks(3)
	await walk(Vector3(1.2, 0, 0))
	check_near(rig.head.global_position, Vector3(1.2, 3.6, 0), 0.02)


func test_a_ball_by_the_face_is_no_wall_and_a_pause_on_arrival_is_not_dark():
	var rig = await start()
	add(Props.box(EYES + Vector3(0.12, 0, 0), Vector3.ONE * 0.1, RigidBody3D.new()))
	await ticks()
	check_equal(darkness(rig), 0.0)
	listen(rig.teleported, func(): tree.paused = true)
	await teleport(rig)
	check_equal([tree.paused, darkness(rig)], [true, 0.0])
	tree.paused = false


func test_there_is_no_target_that_the_body_would_fall_through_or_the_head_not_fit_under():
	var rig = await start()
	var slab = add(Props.box(Vector3(0, 0.1, -5), Vector3(3, 0.2, 3)))
	slab.collision_layer = 2
	check_equal(await teleport(rig), Vector3.INF)
	slab.collision_layer = 1
	slab.position.y = 2.0
	pose(head, Vector3(0, 1.85, 0))
	check_equal(await teleport(rig), Vector3.INF)
	pose(head, EYES)
	check((await teleport(rig)).is_finite(), "there is no target for one who ducks")


func test_a_stick_that_is_held_as_the_scene_starts_is_no_push():
	right.set_input("primary", Vector2.RIGHT)
	var rig = await start()
	check_equal(rig.rotation.y, 0.0)
