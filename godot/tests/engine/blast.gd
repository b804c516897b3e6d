extends "../support/dynamics.gd"


func drifter(centre, mass = 100):
	return made(
		crate(centre, mass), {"gravity_scale": 0.0, "linear_damp_mode": RigidBody3D.DAMP_MODE_REPLACE}
	)


func test_its_impulse_falls_with_distance_and_light_things_have_a_top_speed():
	var near = drifter(Vector3(1.5, 0, 0))
	var far = drifter(Vector3(4.5, 0, 0))
	var heavy = drifter(Vector3(0, 1.5, 0), 400)
	var light = drifter(Vector3(0, 0, -1.5), 0.1)
	var beyond = drifter(Vector3(-5.6, 0, 0))
	await ticks(2)
	blast(Vector3.ZERO).detonate()
	await ticks(2)
	check_near(near.linear_velocity, Vector3(8, 0, 0), 0.01, "the near one's velocity")
	check_near(far.linear_velocity, Vector3(2, 0, 0), 0.01, "the far one's, behind it")
	check_near(heavy.linear_velocity, Vector3(0, 2, 0), 0.01, "the heavy one's")
	check_near(light.linear_velocity, Vector3(0, 0, -12), 0.01, "the light one's")
	check_equal(beyond.linear_velocity, Vector3.ZERO, "the velocity beyond its radius")


func test_a_wall_shields_and_a_low_one_shields_a_little():
	add(Props.ground())
	add(Props.box(Vector3(1, 1.5, 0), Vector3(0.05, 3, 2)))
	add(Props.box(Vector3(-1.5, 0.4, 0), Vector3(0.1, 0.8, 2)))
	var people = [Vector3(2, 0, 0), Vector3(-2, 0, 0), Vector3(0, 0, 2)].map(
		func(it): return player(it, "LoamCharacter3D")
	)
	var hidden = drifter(Vector3(3.5, 1, 0))
	await ticks(5)
	var bomb = blast(Vector3(0, 0.9, 0), {"damage": 100})
	bomb.detonate()
	await ticks(2)
	check(people[0].taken.is_empty() and hidden.linear_velocity == Vector3.ZERO, "the wall let it through")
	check_near(people[2].taken[0], 68.0, 0.1, "the damage in the open")
	check_near(people[1].taken[0], 68.0 * 2 / 3, 0.1, "the damage behind a low wall")
	bomb.shield_mask = 2
	bomb.detonate()
	check_equal(people[0].taken.size(), 1, "hits through a wall that is not on the mask")


func test_it_works_on_a_floor_and_on_terrain_and_a_hill_shields():
	var terrain = add(Props.terrain())
	terrain.finish_loading()
	var spot = Vector3(3, terrain.height_at(3, 5), 5)
	var above = drifter(spot + Vector3(1, 1.5, 0))
	var below = drifter(spot + Vector3(0, -3, 0))
	await ticks(2)
	blast(spot + Vector3.UP * 0.1).detonate()
	await ticks(2)
	check(above.linear_velocity.length() > 6, "the ground took it")
	check_equal(below.linear_velocity, Vector3.ZERO, "the velocity under the ground")


func test_it_throws_characters_of_both_kinds_and_crowds():
	add(Props.ground())
	var jumper = add(Props.character())
	var stock = add(Props.box(Vector3(2, 0.5, 0), Vector3.ONE, CharacterBody3D.new()))
	var crowd = add(LoamCrowd3D.new())
	var agent = crowd.add_agent(Vector3(-2, 0, 0))
	await ticks(5)
	blast(Vector3(0, 0.02, 0)).detonate()
	var heights = []
	await each_tick(2, func(): heights.append(jumper.position.y))
	check_near(heights.max(), 12.5 ** 2 / 2 / GRAVITY, 0.4, "the height of a bomb jump")
	check(stock.velocity.x > 7, "the stock character's velocity is %s" % stock.velocity)
	check(crowd.get_agent_position(agent).x < -4, "the agent stayed")


func test_it_throws_a_ragdoll_which_gets_up_again():
	add(Props.ground())
	var doll = ragdoll()
	await each_tick(0.5)
	blast(Vector3(0, 0.2, -2)).detonate()
	await each_tick(1.4)
	check(doll.get_limb().position.z > 3, "it flew only to %s" % doll.get_limb().position)
	await each_tick(5)
	check(straying(doll) < 0.05, "it lies %s m off" % straying(doll))


func test_it_throws_a_rope_that_no_wall_shields():
	add(Props.box(Vector3(-1, 0, 0), Vector3(0.1, 12, 4)))
	var ropes = [2, -2].map(func(x): return rope(Vector3(x, 3, 0)))
	await each_tick(1)
	blast(Vector3.ZERO).detonate()
	await each_tick(0.25)
	check(ropes[0].get_points()[-1].x > 3, "the rope's end is at %s" % ropes[0].get_points()[-1])
	check_near(ropes[1].get_points()[-1].x, -2.0, 0.001, "the shielded rope's end")


func test_a_fuse_burns_on_the_clock_and_spares_its_own_bomb():
	var bomb = drifter(Vector3.ZERO)
	var charge = blast(Vector3(0.2, 0, 0), {}, bomb)
	var bangs = []
	charge.detonated.connect(func(): bangs.append(true))
	charge.detonate(1.0)
	await each_tick(0.5)
	GameClock.paused = true
	await each_tick(1)
	check_near(charge.get_time_left(), 0.5, 0.04, "the time left")
	GameClock.paused = false
	await each_tick(0.6)
	check(bangs.size() == 1 and bomb.linear_velocity == Vector3.ZERO, "it went off %d times" % bangs.size())
	charge.detonate(0.1)
	charge.defuse()
	await each_tick(0.3)
	check_equal(bangs.size(), 1, "bangs after defusing")


func test_a_long_chain_of_barrels_goes_off_once_each():
	var barrel = Props.script("extends RigidBody3D\nfunc take_damage(_amount): get_child(1).detonate()")
	var bangs = []
	for index in 400:
		var body = add(Props.box(Vector3(index * 2, 0, 0), Vector3.ONE, barrel.new()))
		blast(Vector3.ZERO, {"damage": 10, "radius": 2}, body).detonated.connect(func(): bangs.append(index))
	await ticks(2)
	stage.get_child(0).take_damage(1)
	check_equal(bangs, range(400), "the order of bangs")


func test_one_that_is_freed_while_it_waits_in_a_chain_spoils_no_other():
	var blasts = range(3).map(func(_index): return blast(Vector3.ZERO))
	var bangs = []
	range(3).map(func(index): blasts[index].detonated.connect(func(): bangs.append(index)))
	var chain = func():
		blasts[1].detonate()
		blasts[2].detonate()
		blasts[1].free()
	blasts[0].detonated.connect(chain, CONNECT_ONE_SHOT)
	await ticks(2)
	blasts[0].detonate()
	blasts[0].detonate()
	check_equal(bangs, [0, 2, 0])


func test_a_handler_may_free_the_blast_and_the_others_that_it_hurts():
	var victim = Props.script("extends StaticBody3D\nvar others\nfunc take_damage(_amount): others.free()")
	var group = add(Node3D.new())
	var killer = add(Props.box(Vector3(-2, 0, 0), Vector3.ONE, victim.new()))
	killer.others = group
	player(Vector3(2, 0, 0), "LoamCharacter3D").reparent(group)
	blast(Vector3.ZERO, {"damage": 10}, group).detonate(0.05)
	await each_tick(0.2)
	check(not is_instance_valid(group), "the handler did not run")


func test_bad_values_are_refused():
	var bomb = blast(Vector3.ZERO)
	for property in ["radius", "impulse", "max_speed", "damage"]:
		var before = bomb.get(property)
		for bad in [-1.0, NAN]:
			check_logs(property, func(): bomb.set(property, bad))
		check_equal(bomb.get(property), before, property)
	check_logs("finite delay", func(): bomb.detonate(INF))
	stage.remove_child(bomb)
	check_logs("not in the scene tree", func(): bomb.detonate())
	bomb.free()


func test_many_at_once_throw_nothing_past_the_top_speed():
	add(Props.ground())
	var box = crate(Vector3(2, 0.5, 0), 1)
	var walker = add(Props.character(Vector3(-2, 0, 0)))
	await ticks(5)
	for index in 10:
		blast(Vector3.UP * 0.1).detonate()
	await ticks(2)
	check_near(box.linear_velocity.length(), 15.0, 0.5, "the crate's speed")
	check_near(walker.velocity.length(), 15.0, 0.5, "the character's speed")


func test_a_character_and_its_ragdoll_are_thrown_together():
	add(Props.ground())
	var walker = add(Props.character())
	var doll = ragdoll(Vector3.ZERO, {}, "idle", walker)
	await each_tick(0.5)
	blast(Vector3(1, 0.1, 0)).detonate()
	var gaps = []
	await each_tick(3, func(): gaps.append(straying(doll)))
	check(
		walker.position.x < -8 and gaps.max() < 1.0,
		"at %s, a limb had been %s m off" % [walker.position, gaps.max()]
	)
