extends "../support/ai.gd"
## Agents that have health and teams, meet hitboxes and areas, and become nodes.

const Soldier := preload("res://scripts/battle/soldier.gd")


func army(settings = {}):
	add(Props.ground())
	return add(made(LoamCrowd3D.new(), {"max_health": 100.0}.merged(settings, true)))


func record(source):
	var calls = []
	source.connect(func(id, value): calls.append([id, value]))
	return calls


func soldier_scene():
	var body = Props.character()
	body.get_child(0).position.y = 0
	body.add_child(made(LoamHealth.new(), {"name": "Health", "max_health": 10.0}))
	return Props.packed(body)


func test_an_agent_dies_when_its_health_is_gone_unless_a_handler_heals_it():
	var crowd = army()
	crowd.add_agents([Vector3.ZERO, Vector3.RIGHT * 3])
	var deaths = record(crowd.agent_died)
	crowd.damage_agent(0, 60)
	check_equal([crowd.get_agent_health(0), crowd.get_agent_health(1), deaths], [40.0, 100.0, []])
	crowd.agent_hit.connect(func(id, _damage): crowd.set_agent_health(id, 5), CONNECT_ONE_SHOT)
	crowd.damage_agent(0, 60)
	check_equal([crowd.get_agent_health(0), deaths], [5.0, []])
	crowd.damage_agent(0, 60)
	crowd.set_agent_health(1, 0)
	check_equal([deaths, crowd.get_agent_count()], [[[0, Vector3.ZERO], [1, Vector3.RIGHT * 3]], 0])


func test_with_no_max_health_an_agent_is_hit_and_lives():
	var crowd = add(LoamCrowd3D.new())
	var hits = record(crowd.agent_hit)
	crowd.damage_agent(crowd.add_agent(Vector3.ZERO), 1e9)
	check_equal([hits, crowd.get_agent_count()], [[[0, 1e9]], 1])


func test_the_nearest_enemy_is_found_by_team():
	var crowd = army({"team": 2})
	crowd.add_agents([Vector3.RIGHT * 2, Vector3.RIGHT * 40, Vector3.LEFT * 50])
	crowd.set_agent_team(1, 7)
	check_equal([crowd.get_agent_team(0), crowd.get_agent_team(1)], [2, 7])
	check_equal(crowd.get_nearest_agent(Vector3.ZERO, INF), 0)
	check_equal(
		[crowd.get_nearest_agent(Vector3.ZERO, 45, 2), crowd.get_nearest_agent(Vector3.ZERO, 39, 2)], [1, -1]
	)


func test_a_hitbox_strikes_each_agent_once_until_they_part():
	var crowd = army()
	crowd.add_agents([Vector3.ZERO, Vector3(0, 0, 1.5), Vector3(0, 0, 9)])
	var blade = add(Props.box(Vector3(-3, 1, 0), Vector3(0.1, 0.1, 4), LoamHitbox3D.new()))
	made(blade, {"impact_damage": 30.0, "min_impact_speed": 0.0})
	for x in [-3, 0, 0, 0.1, 1.5, 1.5, -1.5]:
		blade.position.x = x
		await ticks(2)
	check_equal([0, 1, 2].map(crowd.get_agent_health), [40.0, 40.0, 100.0])


func test_agents_trip_traps_and_areas():
	var crowd = army()
	var laser = add(made(LoamLaserGrid3D.new(), {"damage": 25.0}))
	var plate = add(made(LoamPressurePlate3D.new(), {"position": Vector3(0, 0, -3)}))
	var area = add(Props.box(Vector3(0, 1, -6), Vector3.ONE, Area3D.new()))
	add(made(Props.box(Vector3(0, 1, -6), Vector3.ONE, Area3D.new()), {"collision_mask": 2}))
	var events = []
	plate.pressed.connect(events.append.bind("pressed"))
	plate.released.connect(events.append.bind("released"))
	var entries = record(crowd.agent_entered_area)
	var exits = record(crowd.agent_exited_area)
	crowd.set_agent_goal(crowd.add_agent(Vector3(0, 0, 3)), Vector3(0, 0, -9))
	await ticks(300)
	check_equal([crowd.get_agent_health(0), events], [75.0, ["pressed", "released"]])
	check_equal([entries, exits], [[[0, laser], [0, plate], [0, area]], [[0, laser], [0, plate], [0, area]]])


func test_a_node_stands_in_near_the_player_with_the_agents_order_and_health_and_hands_back():
	var crowd = army({"near_scene": soldier_scene(), "near_distance": 4.0, "max_speed": 4.0})
	player(Vector3(0, 0, 2))
	var added = record(crowd.agent_node_added)
	var removed = record(crowd.agent_node_removed)
	var id = crowd.add_agent(Vector3(-8, 0, 0))
	crowd.set_agent_health(id, 50)
	crowd.set_agent_goal(id, Vector3(10, 0, 0))
	var track = [crowd.get_agent_position(id)]
	var follow = func():
		track.append(crowd.get_agent_position(id))
		check(track[-1].distance_to(track[-2]) < 0.08, "it leaps to %s" % track[-1])
	await each_tick(2, follow)
	var node = crowd.get_agent_node(id)
	check_equal([added, node.get_node("Health").health], [[[id, node]], 5.0])
	check_near(node.position - track[-1], Vector3.UP * 0.9, 0.08, "from the agent to its node")
	check(crowd.intersect_ray(track[-1] + Vector3.UP * 5, track[-1]).is_empty(), "it is there twice")
	node.get_node("Health").take_damage(3)
	await each_tick(3, follow)
	check_equal([removed.size(), is_instance_valid(node), crowd.get_agent_node(id)], [1, false, null])
	check_near(crowd.get_agent_health(id), 20.0, 0.001)
	check_near(track[-1], Vector3(10, 0, 0), 0.1)


func test_an_agent_dies_with_its_node_and_no_more_than_the_limit_are_made():
	var crowd = army({"near_scene": soldier_scene(), "max_near_nodes": 3})
	player(Vector3.ZERO)
	var deaths = record(crowd.agent_died)
	crowd.add_agents(range(5).map(func(index): return Vector3(5 - index, 0, index % 2) * 1.2))
	await ticks(5)
	check_equal(
		range(5).map(func(id): return crowd.get_agent_node(id) != null), [false, false, true, true, true]
	)
	crowd.get_agent_node(4).free()
	crowd.damage_agent(3, 10)
	await ticks(5)
	check_equal([deaths.map(func(it): return it[0]), crowd.get_agent_node(1) != null], [[3, 4], true])


func test_a_save_keeps_each_agents_own_and_makes_its_node_again():
	var crowd = army({"scene": Soldier.build(), "near_scene": soldier_scene()})
	player(Vector3.ZERO)
	crowd.add_agents([Vector3.RIGHT * 2, Vector3.RIGHT * 30])
	crowd.set_agent_team(1, 4)
	crowd.set_agent_tint(1, Color.RED)
	crowd.set_agent_animation(1, &"strike")
	await ticks(3)
	crowd.get_agent_node(0).get_node("Health").take_damage(5)
	await ticks(2)
	var path = temporary_file(PackedByteArray())
	check_equal(LoamSave.save_game(path), OK)
	crowd.clear()
	check_equal(LoamSave.load_game(path), OK)
	await ticks(4)
	check_equal([crowd.get_agent_team(1), crowd.get_agent_tint(1)], [4, Color.RED])
	check_equal([crowd.get_agent_animation(1), crowd.get_agent_health(0)], [&"strike", 50.0])
	check_equal(crowd.get_agent_node(0).get_parent().get_child_count(), 1)
	check_equal(crowd.get_agent_node(0).get_node("Health").health, 5.0)


func test_bad_values_are_named_and_change_nothing():
	var crowd = army()
	crowd.add_agent(Vector3.ZERO)
	check_logs("Set its scene", crowd.play_agent_animation.bind(0, &"walk"))
	crowd.scene = Soldier.build()
	check_equal(crowd.get_animation_list(), PackedStringArray(["death", "idle", "strike", "walk"]))
	check_near(crowd.play_agent_animation(0, &"strike"), 0.6, 0.001)
	check_logs("no animation named 'fly'. It has: death", crowd.set_agent_animation.bind(0, &"fly"))
	check_logs("damage must be 0 or more", crowd.damage_agent.bind(0, NAN))
	check_logs("a team must be from 0", crowd.set_agent_team.bind(0, -1))
	check_logs("no agent with the id 9", crowd.set_agent_tint.bind(9, Color.RED))
	check_equal([crowd.get_agent_animation(0), crowd.get_agent_health(0)], [&"", 100.0])
	crowd.scene = Props.packed(Node3D.new())
	check_logs("no visible MeshInstance3D", crowd.get_animation_list)
