extends "../support/ai.gd"
## The dead do not move, strike, draw attacks or get healed.


func with_health(body, points = 100.0):
	add(made(LoamHealth.new(), {"name": "Health", "max_health": points}), body)
	return body


func hero(feet, points = 100.0):
	var body = with_health(add(Props.character(feet)), points)
	body.add_to_group("player")
	return body


func points_of(body):
	return body.get_node("Health").health


func kill(body):
	LoamHealth.deal_damage(body, 1e9)


func test_a_monster_leaves_a_corpse_for_the_living_and_then_goes_home():
	add(Props.ground())
	var first = hero(Vector3(0, 0, -3), 10)
	var second = hero(Vector3(2, 0, -6), 10)
	var brain = monster()
	check(await seconds_until(func(): return points_of(second) == 0, 12) < INF, "the second was left alone")
	await ticks(300)
	check_equal(
		[points_of(first), brain.get_meta("acts").size(), brain.state], [0.0, 2, LoamBrain3D.STATE_IDLE]
	)
	check(LoamBrain3D.STATE_SEARCHING not in brain.get_meta("changes"), "it searched for the dead")


func test_a_dead_monster_lies_still_until_it_is_raised():
	add(Props.ground())
	var victim = hero(Vector3(0, 0, -8))
	var brain = monster()
	var body = with_health(brain.get_parent())
	await ticks(30)
	LoamHealth.deal_damage(body, 1000, victim)
	await ticks()
	var place = body.transform
	await ticks(200)
	check_equal([body.transform, points_of(victim), brain.state], [place, 100.0, LoamBrain3D.STATE_IDLE])
	body.get_node("Health").health = 5
	check(await seconds_until(func(): return points_of(victim) < 100, 6) < INF, "it did not fight again")


func test_nothing_of_its_own_moves_a_dead_character_but_it_can_be_thrown():
	add(Props.ground())
	var bodies = range(4).map(
		func(index): return with_health(add(Props.character(Vector3.RIGHT * 9 * index)))
	)
	bodies[0].desired_velocity = Vector3.FORWARD
	bodies[1].steer(LoamSteering.SEEK, Vector3.FORWARD * 90)
	tree_of(bt("Move", [], {"key": &"goal"}), true, bodies[2]).blackboard.goal = Vector3.FORWARD * 90
	var stops = [[0.0, 0], [0.01, -90]].map(
		func(it): return made(LoamRoutineStop.new(), {"hour": it[0], "offset": Vector3(0, 0, it[1])})
	)
	add(made(LoamRoutine.new(), {"stops": stops}), bodies[3])
	await ticks(120)
	check(bodies.all(func(it): return it.velocity.length() > 0.5), "they did not all walk while they lived")
	bodies.map(kill)
	await ticks()
	var places = bodies.map(func(it): return it.position)
	await each_tick(1, bodies[0].jump)
	check_equal(bodies.map(func(it): return it.position), places)
	bodies[0].knock_back(Vector3.RIGHT * 5)
	bodies[1].get_node("Health").health = 1
	await ticks(30)
	check(bodies[0].position != places[0] and bodies[1].position != places[1], "they are stuck")


func test_a_trees_leaves_neither_see_nor_strike_the_dead_nor_act_for_them():
	var victim = hero(Vector3(0, 0, -1))
	var actor = with_health(add(Node3D.new()))
	var sees = tree_of(bt("CanSee"), false, actor)
	var strikes = tree_of(bt("Melee"), false, actor)
	strikes.blackboard.target = victim
	await ticks()
	check_equal([sees.tick(0), strikes.tick(0)], [LoamBTNode.SUCCESS, LoamBTNode.SUCCESS])
	for body in [victim, actor]:
		kill(body)
		check_equal([sees.tick(0), strikes.tick(0)], [LoamBTNode.FAILURE, LoamBTNode.FAILURE])
		body.get_node("Health").health = 50


func test_a_healer_passes_over_the_dead_for_the_living():
	add(Props.ground())
	var healer = monster(Vector3.ZERO, {"fighting_style": style(LoamFightingStyle.KIND_HEALER)})
	var allies = [-3, 3].map(func(x): return with_health(monster(Vector3(x, 0, 0)).get_parent()))
	kill(allies[0])
	allies[1].get_node("Health").health = 95
	await ticks(400)
	check_equal([allies.map(points_of), healer.get_meta("acts")], [[0.0, 100.0], [LoamBrain3D.ACTION_HEAL]])


func test_the_spikes_of_the_dead_do_no_harm_and_the_dead_take_no_pickup():
	var urchin = with_health(add(Node3D.new()))
	add(made(Props.with_shape(LoamHitbox3D.new(), SphereShape3D.new()), {"min_impact_speed": 0}), urchin)
	kill(urchin)
	var victim = hero(Vector3.ZERO)
	await ticks(5)
	check_equal(points_of(victim), 100.0)
	var bag = add(LoamInventory.new(), victim)
	kill(victim)
	add(made(LoamPickup3D.new(), {"item": &"gem", "healing": 5}))
	await ticks(5)
	check_equal([bag.get_count(&"gem"), points_of(victim)], [0, 0.0])
