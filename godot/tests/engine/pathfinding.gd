extends "../support/ai.gd"
## Routes, as a game sees them. The geometry of routes is tested in the core.

const ARRIVE := LoamSteering.ARRIVE


func walker(feet, settings = {}):
	var body = add(Props.character(feet))
	body.steering = made(LoamSteering.new(), settings)
	return body


## Sends it, and gives the kind and the node of each link that it entered and then left.
func walk(body, goal, seconds = 15):
	var entered = []
	var left = []
	body.link_entered.connect(func(kind, _from, _to, node): entered.append([kind, node]))
	body.link_exited.connect(func(kind, _from, _to, node): left.append([kind, node]))
	body.steer(ARRIVE, goal)
	await seconds_until(body.has_arrived, seconds)
	check_near(body.position, goal, 0.15, "where it ends")
	check_equal(left, entered, "the links that it left")
	return entered.duplicate()


func length_of(path):
	var total = 0.0
	for index in path.size() - 1:
		total += path[index].distance_to(path[index + 1])
	return total


func add_pen(centre):
	var walls = []
	for side in [-2, 2]:
		walls.append(add(Props.box(centre + Vector3(side, 1.5, 0), Vector3(0.2, 3, 4))))
		walls.append(add(Props.box(centre + Vector3(0, 1.5, side), Vector3(4, 3, 0.2))))
	return walls


func test_a_path_is_found_in_the_frame_that_makes_the_level_and_is_the_one_that_is_walked():
	add(Props.ground())
	add(Props.box(Vector3(4, 1.5, 1), Vector3(0.5, 3, 10)))
	var body = walker(Vector3.ZERO)
	var goal = Vector3(8, 0, 0)
	var path = body.find_path(goal)
	check_equal(
		[path[0], body.get_remaining_distance(), body.get_current_path().size()], [Vector3.ZERO, 0.0, 0]
	)
	check_near(path[-1], goal, 0.01)
	check_near(length_of(path), 12.6, 0.5, "its length, which is 12.1 against the wall")
	await ticks(10)
	check_near(body.position, Vector3.ZERO, 0.01)
	body.steer(ARRIVE, goal)
	await ticks(4)
	check_near(body.get_remaining_distance(), length_of(path), 0.3, "what is left")
	check_near(body.get_current_path()[0], path[1], 0.01)
	await walk(body, goal, 5)
	check_equal(body.get_remaining_distance(), 0.0)


func test_a_goal_out_of_reach_is_reported_once_and_reached_when_a_way_opens():
	add(Props.ground())
	var walls = add_pen(Vector3(8, 0, 0))
	var body = walker(Vector3.ZERO)
	var goal = Vector3(8, 0, 0)
	check(not body.is_reachable(goal) and body.find_path(goal).is_empty(), "it finds a way in")
	check_near(body.find_path(goal, true)[-1].distance_to(goal), 2.75, 0.3, "how near it can come")
	var reports = []
	body.goal_unreachable.connect(func(): reports.append(true))
	body.steer(ARRIVE, goal)
	await ticks(300)
	check_equal([reports.size(), body.has_arrived(), body.velocity], [1, false, Vector3.ZERO])
	walls[2].free()
	await walk(body, goal)
	check_equal(reports.size(), 1)


func test_a_solid_target_is_not_out_of_reach():
	add(Props.ground())
	var post = add(Props.box(Vector3(6, 0, 0), Vector3(1, 6, 1)))
	var body = walker(Vector3.ZERO)
	body.goal_unreachable.connect(check.bind(false, "it was reported"))
	body.steer(ARRIVE, post)
	check(await seconds_until(body.has_arrived, 4) < INF, "it is at %s" % body.position)


func test_it_jumps_and_drops_within_its_ability_on_either_backend():
	add(Props.box(Vector3(-5, -0.5, 0), Vector3(10, 1, 6)))
	add(Props.box(Vector3(4, -0.5, 0), Vector3(5, 1, 6)))
	add(Props.box(Vector3(8.5, 0.4, 0), Vector3(4, 1, 6)))
	add(Props.box(Vector3(14, -3, 0), Vector3(7, 1, 6)))
	var goal = Vector3(15, -2.5, 0)
	for backend in [LoamCharacter3D.BACKEND_LOAM, LoamCharacter3D.BACKEND_GODOT]:
		var body = walker(Vector3(-5, 0, 0))
		body.backend = backend
		var links = [LoamSteering.LINK_JUMP, LoamSteering.LINK_JUMP, LoamSteering.LINK_DROP]
		check_equal(await walk(body, goal), links.map(func(kind): return [kind, null]))
		check(not body.is_reachable(Vector3.ZERO), "it can climb back")
		body.free()
	for settings in [{"can_jump": false}, {"max_drop_height": 2.0, "max_speed": 1.0}]:
		check(not walker(Vector3(-5, 0, 0), settings).is_reachable(goal), "it gets there with %s" % settings)


func test_a_profile_with_slow_air_control_still_makes_its_jump():
	add(Props.box(Vector3(-5, -0.5, 0), Vector3(10, 1, 6)))
	add(Props.box(Vector3(4.5, -0.5, 0), Vector3(6, 1, 6)))
	var body = walker(Vector3(-0.6, 0, 2))
	body.motion_profile = made(LoamMotionProfile.new(), {"air_acceleration": 1.0, "fall_gravity_scale": 1.5})
	check_equal((await walk(body, Vector3(5, 0, -2))).size(), 1)


func test_it_climbs_a_ladder_up_and_down():
	add(Props.ground())
	add(Props.box(Vector3(0, 3, -5), Vector3(6, 6, 6)))
	var ladder = add(Props.box(Vector3(1, 3, -1.95), Vector3(0.8, 6, 0.1), LoamLadder3D.new()))
	for goal in [Vector3(-1, 6, -6), Vector3(-4, 0, 3)]:
		var body = walker(Vector3(-1, 6, -6) if goal.y == 0 else Vector3(-4, 0, 3))
		body.floor_entered.connect(func(speed): check(speed < 3.5, "it fell at %.1f m/s" % speed))
		check_equal(await walk(body, goal), [[LoamSteering.LINK_LADDER, ladder]])
		body.free()


func test_it_opens_a_door_only_if_both_allow_that():
	add(Props.ground())
	add_pen(Vector3.ZERO)[1].free()
	for side in [-1.5, 1.5]:
		add(Props.box(Vector3(side, 1.5, -2), Vector3(1, 3, 0.2)))
	var door = add(LoamDoor3D.new())
	door.position.z = -2
	var body = walker(Vector3(1, 0, 1), {"can_open_doors": false})
	var goal = Vector3(-3, 0, -6)
	door.opens_for_npcs = true
	check(not body.is_reachable(goal), "one that cannot open doors does")
	door.opens_for_npcs = false
	body.steering.can_open_doors = true
	check(not body.is_reachable(goal), "a locked door is opened")
	door.opens_for_npcs = true
	check_equal(await walk(body, goal), [[LoamSteering.LINK_DOOR, door]])
	check(door.is_open, "it is shut")


func test_a_link_is_leapt_by_characters_and_agents_in_its_own_direction():
	for z in [2, -11]:
		add(Props.box(Vector3(0, -0.5 - z / 10.0, z), Vector3(8, 1, 6)))
	var link = add(made(LoamPathLink3D.new(), {"end_position": Vector3(0, 1.1, -9), "bidirectional": false}))
	var body = walker(Vector3(2, -0.2, 3))
	check_equal(await walk(body, Vector3(2, 1.1, -12)), [[LoamSteering.LINK_JUMP, link]])
	check(not body.is_reachable(Vector3.ZERO), "it leads back")
	var crowd = add(LoamCrowd3D.new())
	var crossed = []
	crowd.agent_link_exited.connect(func(id, _kind, _from, _to, node): crossed.append([id, node]))
	crowd.set_agent_goal(crowd.add_agent(Vector3(-2, -0.2, 3)), Vector3(-2, 1.1, -12))
	await ticks(400)
	check_near(crowd.get_agent_position(0), Vector3(-2, 1.1, -12), 0.15)
	check_equal(crossed, [[0, link]])
	link.enabled = false
	var stranded = []
	crowd.agent_goals_unreachable.connect(stranded.append)
	crowd.set_agent_goal(crowd.add_agent(Vector3(-2, -0.2, 3)), Vector3(0, 1.1, -12))
	await ticks(200)
	check(
		stranded == [PackedInt64Array([1])] and crowd.get_agent_position(1).y > -0.3, "it is %s" % [stranded]
	)


func test_an_area_is_avoided_crossed_or_kept_out_of_by_its_cost_and_mask():
	add(Props.box(Vector3(0, -0.5, 0), Vector3(20, 1, 20)))
	var area = add(Props.box(Vector3.ZERO, Vector3(2, 2, 10), LoamPathArea3D.new()))
	var body = walker(Vector3(-5, 0, 0))
	var goal = Vector3(5, 0, 0)
	for case in [[10.0, 1, 16.0], [1.5, 1, 10.0], [10.0, 2, 10.0]]:
		made(area, {"cost": case[0], "collision_mask": case[1]})
		check_near(length_of(body.find_path(goal)), case[2], 0.8, "the length for %s" % [case])
	made(area, {"cost": INF, "collision_mask": 1, "scale": Vector3.ONE * 3})
	check(not body.is_reachable(goal), "it crosses")
	check_logs("LoamPathArea3D.cost must be from 0.1", func(): area.cost = 0)


func test_it_goes_round_a_pool_unless_water_costs_it_nothing():
	add(Props.ground())
	add(Props.box(Vector3(0, 0.5, 0), Vector3(6, 2, 10), LoamWater3D.new()))
	var body = walker(Vector3(-6, 0, 0))
	check(length_of(body.find_path(Vector3(6, 0, 0))) > 17, "it wades")
	body.steering.deep_water_cost = 1
	check_equal(body.find_path(Vector3(6, 0, 0)).size(), 2)


func test_bad_requests_are_refused():
	var body = Props.character()
	check_logs("find_path: the character must be in the scene tree", body.find_path.bind(Vector3.ZERO))
	add(body)
	check_logs("LoamCharacter3D.is_reachable", body.is_reachable.bind(Vector3.INF))
	check_equal(body.find_path(Vector3.ONE), PackedVector3Array([Vector3.ZERO, Vector3.ONE]))
