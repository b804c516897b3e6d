extends "../support/case.gd"
## LoamCrowd3D among ordinary Godot bodies. Avoidance and routes have their own cases in the core.

const Props := preload("../support/props.gd")

var crowd


func start():
	add(Props.ground())
	crowd = add(LoamCrowd3D.new())


func test_two_agents_head_on_swap_and_are_announced_once():
	start()
	var ends = PackedVector3Array([Vector3(-5, 0, 0), Vector3(5, 0, 0)])
	var ids = crowd.add_agents(ends)
	var arrivals = []
	crowd.agents_arrived.connect(func(arrived): arrivals.append_array(arrived))
	ends.reverse()
	crowd.set_agent_goals(ids, ends)
	await each_tick(
		8, func(): check(crowd.get_positions()[0].distance_to(crowd.get_positions()[1]) > 0.98, "overlap")
	)
	check_near(crowd.get_positions()[0], ends[0], 0.1)
	arrivals.sort()
	check_equal(arrivals, [0, 1])


func test_a_hundred_pass_a_door_and_come_to_rest():
	start()
	for side in [-1, 1]:
		add(Props.box(Vector3(0, 1.5, side * 31), Vector3(0.5, 3, 60)))
	for i in 100:
		crowd.set_agent_goal(
			crowd.add_agent(Vector3(-3 - i / 10 * 1.5, 0, i % 10 * 1.5 - 7)), Vector3(12, 0, 0)
		)
	var is_in_a_wall = func(at): return Vector2(absf(at.x) - 0.25, 1 - absf(at.z)).maxf(0).length() < 0.49
	await each_tick(70, func(): check(not Array(crowd.get_positions()).any(is_in_a_wall), "one is in a wall"))
	check(Array(crowd.get_positions()).all(func(at): return at.x > 1), "some are still outside")
	check(Array(crowd.get_velocities()).all(func(it): return it.length() < 0.01), "some still move")


func test_agents_stand_on_terrain_far_from_any_camera():
	var terrain = add(LoamTerrain3D.new())
	crowd = add(LoamCrowd3D.new())
	var id = crowd.add_agent(Vector3(3000, -200, 3000))
	crowd.set_agent_goal(id, Vector3(3010, 0, 3000))
	await ticks(300)
	check_near(crowd.get_agent_position(id), Vector3(3010, terrain.height_at(3010, 3000), 3000), 0.15)


func test_agents_leave_a_dungeon_by_its_door():
	start()
	var dungeon = add(LoamDungeon3D.new())
	dungeon.load_plan(Props.MEAT_PLANT)
	var ids = crowd.add_agents([Vector3(-12.5, 0, -74), Vector3(19, 0, -55)])
	crowd.max_speed = 6
	crowd.steer_agents(ids, LoamSteering.ARRIVE, Vector3(30, 0, -40))
	await ticks(1800)
	check_equal(crowd.get_agents_in_radius(Vector3(30, 0, -40), 3), ids)


func test_agents_chase_a_character_and_cannot_be_walked_through():
	start()
	var player = add(Props.character())
	var id = crowd.add_agent(Vector3(6, 0, 0))
	crowd.steer_agents([id], LoamSteering.PURSUE, player)
	player.desired_velocity = Vector3(5, 0, 0)
	var gaps = []
	await each_tick(2, func(): gaps.append(player.position.distance_to(crowd.get_agent_position(id))))
	check_near(gaps.min(), 0.95, 0.06)


func test_ids_and_queries():
	start()
	check_equal(
		crowd.add_agents([Vector3.ZERO, Vector3(3, 0, 0), Vector3(6, 0, 0)]), PackedInt64Array([0, 1, 2])
	)
	crowd.remove_agent(0)
	await ticks(2)
	check_equal([crowd.get_agent_count(), crowd.has_agent(0), crowd.has_agent(2)], [2, false, true])
	check_equal(crowd.get_agent_ids(), PackedInt64Array([2, 1]))
	var hit = crowd.intersect_ray(Vector3.UP, Vector3(9, 1, 0))
	check(
		hit.id == 1 and hit.position.distance_to(Vector3(2.5, 1, 0)) < 0.01 and hit.normal.x < -0.99, str(hit)
	)
	check_equal(crowd.intersect_ray(Vector3.UP, Vector3(0, 1, 9)), {})
	crowd.clear()
	check_equal([crowd.get_positions().size(), crowd.add_agent(Vector3.ZERO)], [0, 3])


func test_it_stops_with_the_clock_unless_told_not_to():
	start()
	crowd.set_agent_goal(crowd.add_agent(Vector3.ZERO), Vector3(50, 0, 0))
	GameClock.paused = true
	await ticks(30)
	check_equal(crowd.get_positions()[0].x, 0.0)
	crowd.follow_clock = false
	await ticks(30)
	check_near(crowd.get_velocities()[0], Vector3(3, 0, 0), 0.01)


func test_bad_input_is_refused_whole():
	start()
	var id = crowd.add_agent(Vector3.ZERO)
	check_equal(check_logs("finite", crowd.add_agent.bind(Vector3(NAN, 0, 0))), -1)
	check_logs("finite", crowd.add_agents.bind(PackedVector3Array([Vector3.ONE, Vector3.INF])))
	check_logs("no agent with the id 7", crowd.remove_agent.bind(7))
	check_logs("no agent with the id -1", crowd.get_agent_position.bind(-1))
	check_logs("one goal for each", func(): crowd.set_agent_goals([id], []))
	check_logs("id 7", func(): crowd.set_agent_goals([id, 7], [Vector3.ONE, Vector3.ONE]))
	check_logs("agent_radius", func(): crowd.agent_radius = 0)
	await ticks(20)
	check(crowd.get_agent_count() == 1 and crowd.get_positions()[0].length() < 0.01, "something changed")
