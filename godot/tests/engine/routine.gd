extends "../support/village.gd"
## A routine's day, and the body that follows it.


func test_where_they_are_is_a_function_of_the_clock():
	var home = Vector3(5, 2, 7)
	var routine = farmer(made(Node3D.new(), {"position": home}))
	var day = [
		[7, 59, 0, false, "rest"], [8, 5, 14, true, ""], [12, 0, 28, false, "dig"], [17, 2.5, 21, true, ""]
	]
	for days in [0, 9000, 1]:
		for case in day:
			set_time(case[0] + 24 * days, case[1])
			check_near(routine.get_point(), home + Vector3.RIGHT * case[2], 0.001)
			check_equal([routine.is_walking(), routine.get_task()], case.slice(3))


func test_a_walk_wraps_midnight():
	var routine = farmer(Node3D.new(), [stop(23.9, FIELD), stop(5, Vector3.ZERO)])
	for case in [[0, 0, 16.8], [23, 59, 14], [24, 1, 19.6], [26, 0, 28]]:
		set_time(case[0], case[1])
		check_near(routine.get_point().x, case[2], 0.001)


func test_a_late_joiner_and_a_loaded_game_are_in_phase():
	set_time(8)
	var early = walker()
	await ticks(300)
	var late = walker(Vector3(0, 0, 3))
	await ticks(30)
	check_near(late.get_parent().position - early.get_parent().position, Vector3(0, 0, 3), 0.15)
	GameClock.paused = true
	set_time(17, 5)
	await ticks()
	check_near(early.get_parent().position, Vector3(14, 0, 0), 0.05)


func test_the_body_keeps_to_its_point_and_signals_its_tasks():
	set_time(7, 59.5)
	var routine = walker()
	var tasks = []
	var lags = []
	routine.task_changed.connect(tasks.append)
	await each_tick(23, func(): lags.append(lag_of(routine)))
	check(lags.max() < 0.25 and lags[-1] < 0.06, "it lagged by up to %s, and by %s" % [lags.max(), lags[-1]])
	check_equal(tasks, ["rest", "", "dig"])


func test_a_longer_day_stretches_the_walk():
	for is_the_projects in [false, true]:
		use_setting("loam/clock/time_scale", 15.0 if is_the_projects else 30.0)
		GameClock.reset()
		GameClock.time_scale = 15
		set_time(8)
		var routine = walker()
		await ticks(300)
		check_near(routine.get_parent().position.x, 3.5, 0.1)
		routine.get_parent().free()


func test_after_a_jump_it_catches_up_at_two_and_a_half_times_its_speed():
	set_time(8)
	for routine in [walker(), farmer()]:
		var body = routine.get_parent()
		set_time(8)
		await ticks(2)
		GameClock.advance(28 * DAY + 3 * 60)
		await ticks(30)
		var start = body.position.x
		await ticks(60)
		check_near(body.position.x - start, 3.5, 0.05, "its speed")
		await ticks(420)
		check(routine.is_walking() and lag_of(routine) < 0.6, "it is %s behind" % lag_of(routine))


func test_it_stands_with_a_paused_clock_and_waits_for_a_turn_based_one():
	set_time(8, 2)
	var routine = walker()
	await ticks(60)
	GameClock.paused = true
	var place = routine.get_parent().position
	await ticks(60)
	check_equal(routine.get_parent().position, place)
	GameClock.paused = false
	GameClock.auto_advance = false
	GameClock.advance(60)
	await ticks(240)
	check(lag_of(routine) < 0.06, "it is %s from its point" % lag_of(routine))


func test_it_goes_round_a_house_and_a_bystander_and_arrives_on_time():
	set_time(8)
	var routine = walker()
	add(Props.box(Vector3(18, 1.5, 0), Vector3(6, 3, 9)))
	var bystander = add(Props.character(Vector3(3, 0, -1)))
	await ticks(1230)
	check_near(routine.get_parent().position, FIELD, 0.1)
	check_near(bystander.position, Vector3(3, 0, -1), 0.05, "the bystander's place")


func test_two_who_meet_head_on_pass_each_other():
	set_time(8, 4)
	var stops = [stop(8, -FIELD), stop(17, Vector3.ZERO)]
	var routines = [walker(), walker(FIELD, stops)]
	var gaps = []
	await each_tick(
		6,
		func():
			gaps.append(flat_distance(routines[0].get_parent().position, routines[1].get_parent().position))
	)
	check(gaps.min() > 0.79 and routines.all(func(it): return lag_of(it) < 1), "they met at %s" % gaps.min())


func test_a_talk_holds_it_facing_the_speaker_until_it_ends_or_the_speaker_goes():
	set_time(8)
	var routine = walker()
	var body = routine.get_parent()
	var ends = []
	routine.talk_ended.connect(func(): ends.append(routine.is_talking()))
	var endings = [func(_it): routine.end_talk(), func(it): it.position.z += 3.5, func(it): it.free()]
	for ending in endings:
		await ticks(20)
		var speaker = add(made(Node3D.new(), {"position": body.position + Vector3(0, 0, 2)}))
		routine.begin_talk(speaker)
		await ticks(120)
		check_near(body.velocity, Vector3.ZERO, 0.001)
		check_near(-body.basis.z, body.position.direction_to(speaker.position), 0.02, "its facing")
		ending.call(speaker)
		await ticks(20)
		check(body.velocity.x > 2, "it does not hurry on")
	check_equal(ends, [false, false, false])


func test_a_stop_under_water_moves_to_dry_ground_unless_it_is_above_it():
	var terrain = add(Props.terrain())
	var stops = [stop(8, Vector3(0, 0, -28)), stop(12, Vector3(0, 9, -28)), stop(17, Vector3.ZERO)]
	set_time(11)
	var routine = farmer(Props.character(Vector3(0, 0, -40)), stops)
	await ticks(30)
	check(terrain.water_depth_at(0, -68) > 1, "the river has moved")
	check_near(routine.get_parent().position, terrain.nearest_dry_ground(0, -68), 0.15)
	set_time(16)
	check_near(routine.get_point(), Vector3(0, terrain.height_at(0, -68) + 9, -68), 0.001)
	routine.follow_terrain = false
	check_near(routine.get_point(), Vector3(0, 9, -68), 0.001)


func test_without_physics_it_follows_the_terrain_and_faces_its_way():
	var terrain = add(Props.terrain())
	set_time(8, 3)
	var body = farmer().get_parent()
	await ticks(60)
	check_near(body.position, Vector3(9.75, terrain.height_at(9.75, 0), 0), 0.01)
	check_near(-body.basis.z, Vector3.RIGHT, 0.01)


func test_a_brain_takes_over_and_the_routine_carries_on_afterwards():
	set_time(8)
	var routine = walker()
	var brain = sentry({"attention_span": 0.1, "field_of_view_degrees": 360.0}, routine.get_parent())
	await ticks(30)
	var target = player(Vector3(0, 0, 15))
	await ticks(90)
	check(routine.get_parent().position.z > 3, "it does not chase")
	target.free()
	await ticks(600)
	check(brain.state == LoamBrain3D.STATE_IDLE and lag_of(routine) < 1, "it is %s behind" % lag_of(routine))


func test_a_body_that_overshoots_neither_spins_nor_trembles_at_its_stop():
	set_time(8, 8)
	var code = "extends Node3D\nfunc _move_toward(to, delta): position += position.direction_to(to) * 3 * delta"
	var body = farmer(Props.script(code).new()).get_parent()
	var facings = []
	await ticks(30)
	await each_tick(4, func(): facings.append(-body.basis.z.x))
	var place = body.position
	check(facings.min() > 0.99, "it turns about")
	await ticks(1)
	check_equal(body.position, place)
	check_near(place, FIELD, 0.2)


func test_a_talk_turns_it_on_a_paused_clock_too():
	set_time(12)
	var routine = walker()
	await ticks(3)
	GameClock.paused = true
	routine.begin_talk(add(made(Node3D.new(), {"position": FIELD + Vector3.BACK})))
	await ticks(40)
	check_near(-routine.get_parent().basis.z, Vector3.BACK, 0.01)
	check_logs("needs a speaker", routine.begin_talk.bind(null))
