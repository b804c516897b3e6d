extends "../support/ai.gd"
## Stepping by hand, seeds and monitors.

const DELTA := 1.0 / 60.0


func by_hand():
	LoamSimulation.auto_step = false
	afterwards(
		func():
			LoamSimulation.auto_step = true
			LoamSimulation.random_seed = 0
	)


func steps(count):
	for step in count:
		LoamSimulation.step(DELTA)


func walker(feet, parent = stage):
	var body = add(Props.character(feet), parent)
	body.desired_velocity = Vector3.RIGHT * 2
	return body


## Builds a scene with every kind of random choice, plays it for ten seconds and returns how it ended.
func play(random_seed, wait = 0):
	GameClock.reset()
	var scene = add(Node3D.new())
	add(Props.ground(), scene)
	for index in 6:
		add(Props.box(Vector3(index * 3 - 8, 1, -5), Vector3(1, 2, 1)), scene)
	var target = add(Props.character(Vector3(0, 0, -10)), scene)
	target.add_to_group("player")
	var health = add(made(LoamHealth.new(), {"max_health": 10000}), target)
	var bodies = [target]
	for index in 24:
		bodies.append(add(Props.character(Vector3(index % 6 - 3, 0, floorf(index / 6.0))), scene))
		if index % 2:
			sentry({"fighting_style": style(index % 3), "roam_radius": 4.0}, bodies[-1])
		else:
			bodies[-1].steer(LoamSteering.WANDER, Vector3.ZERO)
	var crowd = add(LoamCrowd3D.new(), scene)
	for index in 30:
		crowd.steer_agents(
			[crowd.add_agent(Vector3(index - 15, 0, 8))], LoamSteering.WANDER, Vector3(0, 0, 8)
		)
	var shots = add(LoamProjectiles3D.new(), scene)
	await ticks(wait)
	LoamSimulation.random_seed = random_seed
	for index in 60:
		shots.fire(Vector3(10, 1, -10), Vector3(-20, 0, index % 5), 40, 1)
		steps(10)
	var result = [bodies.map(func(it): return it.transform), crowd.get_positions(), health.health]
	scene.free()
	return result


func test_nothing_moves_until_a_step_which_moves_it_at_once():
	by_hand()
	add(Props.ground())
	var body = walker(Vector3.ZERO)
	var brain = sentry()
	player(Vector3(0, 1, -5))
	var shots = add(LoamProjectiles3D.new())
	var hits = []
	shots.hit.connect(func(target, _point, _normal, _damage, _shooter): hits.append(target))
	shots.fire(Vector3(9, 2, 0), Vector3.DOWN * 10, 50, 1)
	var time = GameClock.total_seconds
	await ticks(30)
	check_equal(
		[body.position, GameClock.total_seconds, brain.state, hits],
		[Vector3.ZERO, time, LoamBrain3D.STATE_IDLE, []]
	)
	steps(30)
	check_near(body.position, Vector3.RIGHT, 0.01, "its place after half a second")
	check_near(GameClock.total_seconds - time, GameClock.real_seconds(0.5), 0.001, "the time that passed")
	check(brain.state != LoamBrain3D.STATE_IDLE, "the brain saw nothing")
	check_equal(hits.size(), 1, "the hits")


func test_it_runs_by_itself_again():
	by_hand()
	add(Props.ground())
	var body = walker(Vector3.ZERO)
	await ticks(5)
	LoamSimulation.auto_step = true
	await ticks(30)
	check_near(body.position.x, 1.0, 0.04)


func test_one_long_step_is_a_turn():
	by_hand()
	add(Props.ground())
	add(Props.box(Vector3(5, 1, 5), Vector3(0.1, 2, 2)))
	var bodies = [walker(Vector3.ZERO), walker(Vector3(0, 0, 5))]
	LoamSimulation.step(3.0)
	check_near(bodies[0].position, Vector3(6, 0, 0), 0.01)
	check_near(bodies[1].position, Vector3(4.55, 0, 5), 0.01, "the one behind a wall")


func test_steps_see_what_a_script_changed_between_them():
	by_hand()
	add(Props.ground())
	var body = walker(Vector3.ZERO)
	steps(1)
	var wall = add(Props.box(Vector3(1.5, 1, 0), Vector3(1, 2, 4)))
	steps(60)
	check_near(body.position.x, 0.6, 0.01, "at a new wall")
	wall.position.x = 2.5
	steps(60)
	check_near(body.position.x, 1.6, 0.01, "at the moved wall")
	wall.free()
	steps(60)
	check_near(body.position.x, 3.6, 0.01, "past the freed wall")


func test_the_same_seed_gives_the_same_bits_whatever_ran_before():
	by_hand()
	var first = await play(7)
	check(first[2] < 10000, "nobody was hurt")
	var other = await play(8)
	check(other[0] != first[0] and other[1] != first[1], "the seed changes nothing")
	check(await play(7) == first, "a second run differs")
	check(await play(7, 13) == first, "a run that waited for 13 ticks differs")
	check_equal(LoamSimulation.random_seed, 7)


func test_a_bad_step_is_refused():
	by_hand()
	for delta in [0.0, -1.0, NAN, INF, 61.0]:
		check_logs("needs a delta", LoamSimulation.step.bind(delta))
	var brain = sentry()
	player(Vector3(0, 1, -5))
	brain.state_changed.connect(func(_state, _previous): LoamSimulation.step(DELTA), CONNECT_ONE_SHOT)
	check_logs("during a tick", steps.bind(LOOK))


func test_the_monitors_show_times_and_counts():
	add(Props.ground())
	monster()
	monster(Vector3(3, 0, 0))
	walker(Vector3(6, 0, 0))
	add(LoamCrowd3D.new()).add_agent(Vector3(0, 0, 9))
	add(LoamProjectiles3D.new()).fire(Vector3(0, 9, 0), Vector3.UP, 50, 1)
	await ticks(2)
	var counts = ["Brains", "Characters", "Crowd Agents", "Shots", "Trees"]
	check_equal(
		counts.map(func(it): return Performance.get_custom_monitor("Loam Count/" + it)),
		[2.0, 3.0, 1.0, 1.0, 0.0]
	)
	for stage_name in ["Brains", "Movement", "Projectiles"]:
		check(Performance.get_custom_monitor("Loam Time/" + stage_name) > 0, stage_name + " took no time")


func test_a_body_made_in_the_physics_server_stops_sight_and_shots():
	var shape = BoxShape3D.new()
	shape.size = Vector3(6, 6, 1)
	var body = PhysicsServer3D.body_create()
	afterwards(PhysicsServer3D.free_rid.bind(body))
	PhysicsServer3D.body_set_mode(body, PhysicsServer3D.BODY_MODE_STATIC)
	PhysicsServer3D.body_add_shape(body, shape.get_rid(), Transform3D(Basis(), Vector3(0, 1, -3)))
	PhysicsServer3D.body_set_space(body, stage.get_world_3d().space)
	await ticks(2)
	var brain = sentry()
	player(Vector3(0, 1, -6))
	var shots = add(LoamProjectiles3D.new())
	var points = []
	shots.hit.connect(func(_target, point, _normal, _damage, _shooter): points.append(point))
	shots.fire(Vector3.UP, Vector3.FORWARD * 30, 50, 1)
	await ticks(LOOK)
	check_equal([brain.state, points.size()], [LoamBrain3D.STATE_IDLE, 1])
	check_near(points[0], Vector3(0, 1, -2.5), 0.01)
	PhysicsServer3D.body_set_space(body, RID())
	await ticks(LOOK)
	check(brain.state != LoamBrain3D.STATE_IDLE, "it is still blind")
