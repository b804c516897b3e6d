extends "../support/controls.gd"


func _swim():
	pool()
	var body = hero({"can_swim": true}, Vector3(0, 2, 0))
	var sinker = hero({}, Vector3(0, 2, 5))
	await wait(4)
	check_equal([body.get_movement_mode(), sinker.is_grounded()], [LoamCharacter3D.MOVEMENT_SWIMMING, true])
	check_near(body.position.y, -1.34, 0.01, "the depth that it floats at")
	body.desired_velocity = Vector3(2, -2, 0)
	await wait(1)
	check_near(body.position, Vector3(1.2, -2.54, 0), 0.02, "a dive")
	body.desired_velocity = Vector3(5, 5, 0)
	check_near(await peak(body, 2), -1.34, 0.01, "its height, swimming up")
	body.jump()
	await wait(1.5)
	check(body.is_grounded() and body.position.y > 0.29, "it is not on the bank, but at %s" % body.position)


func test_it_floats_dives_and_springs_onto_a_bank():
	await at_each_rate(_swim)


func _cross_a_river():
	var land = add(Props.terrain())
	var from = land.nearest_dry_ground(0, -50)
	var body = hero({"can_swim": true, "swim_depth": 0.4}, from)
	var modes = {}
	body.desired_velocity = Vector3(0, 0, -6)
	await each_tick(9, func(): modes[body.get_movement_mode()] = body.position.y)
	check(LoamCharacter3D.MOVEMENT_SWIMMING in modes, "it never swam")
	check(body.is_grounded() and body.position.z < -80, "it ended at %s" % body.position)


func test_it_swims_across_the_terrains_river_and_wades_out():
	await at_each_rate(_cross_a_river)


func _climb():
	ladder()
	var body = hero()
	body.desired_velocity = Vector3(4, 0, 0)
	await wait(1)
	var height = body.position.y
	await wait(0.4)
	check_near(body.position.y - height, 1.0, 0.01, "its climb in 0.4 s")
	body.desired_velocity = Vector3.ZERO
	await wait(0.5)
	check_near(body.position.y - height, 1.0, 0.01, "its height, holding on")
	check_equal(body.get_movement_mode(), LoamCharacter3D.MOVEMENT_CLIMBING)
	body.desired_velocity = Vector3(4, 0, 0)
	await wait(1.5)
	check(body.is_grounded() and body.position.y > 3.99, "it is not on top, but at %s" % body.position)
	var landings = listed(body.floor_entered)
	body.desired_velocity = Vector3(-2, 0, 0)
	await wait(5)
	check(body.position.x < 1 and body.is_grounded(), "it is not down, but at %s" % body.position)
	check(landings.max() < 2.0, "it fell, and landed at %s m/s" % [landings])
	body.desired_velocity = Vector3(8, 0, 0)
	await each_tick(2, func(): body.desired_velocity.x *= float(body.position.y < 2))
	body.jump()
	await wait(2)
	check(body.position.x < 0.5 and body.is_grounded(), "it did not jump off, but is at %s" % body.position)


func test_it_climbs_a_ladder_holds_on_comes_down_and_jumps_off():
	await at_each_rate(_climb)


func _steer():
	ladder()
	var body = hero({"ground_acceleration": 8.0})
	body.steer(LoamSteering.FOLLOW_PATH, [Vector3(1, 0, 0), Vector3(5, 4, 0)])
	await wait(8)
	check_near(body.position, Vector3(5, 4, 0), 0.1, "the climber")
	clear()
	pool()
	body = hero({"can_swim": true}, Vector3(-8, 0, 0))
	body.steer(LoamSteering.ARRIVE, Vector3(0, -2.5, 0))
	await wait(8)
	check_near(body.position, Vector3(0, -2.5, 0), 0.1, "the diver")
	clear()
	body = await standing()
	add(Props.box(Vector3(3, 1.7, 0), Vector3(2, 1, 200)))
	body.desired_crouch = true
	body.steer(LoamSteering.ARRIVE, Vector3(6, 0, 0))
	await wait(7)
	check_near(body.position, Vector3(6, 0, 0), 0.1, "the croucher")


func test_steering_climbs_dives_and_crouches():
	await at_each_rate(_steer)


func test_an_upward_velocity_takes_hold_of_a_ladder():
	ladder()
	var body = hero({}, Vector3(1.55, 0, 0))
	await wait(0.3)
	body.desired_velocity = Vector3.UP * 2
	await wait(1)
	check_near(body.position.y, 2.0, 0.15)
