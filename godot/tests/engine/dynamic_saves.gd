extends "../support/dynamics.gd"


## Saves, and checks that what `read` gives after `seconds` is the same after a load, both into the running
## scene and into one that `build` has just made.
func check_resumes(build, start, read, seconds, tolerance):
	var nodes = build.call()
	await start.call(nodes)
	await tree.physics_frame
	save()
	var saved = read.call(nodes)
	await each_tick(seconds)
	var wanted = read.call(nodes)
	check(
		range(saved.size()).any(func(it): return saved[it].distance_to(wanted[it]) > 4 * tolerance),
		"nothing moves"
	)
	for when in ["in place", "afresh"]:
		await tree.physics_frame
		restore()
		await each_tick(seconds)
		var found = read.call(nodes)
		check_equal(found.size(), wanted.size(), "the count " + when)
		for index in mini(found.size(), wanted.size()):
			check_near(found[index], wanted[index], tolerance, "place %d %s" % [index, when])
		clear()
		nodes = build.call()


func named(node, id, properties = []):
	node.name = id
	return keep(node, id, properties)


func test_a_bobbing_crate_and_its_water():
	var build = func():
		return [named(pool(), "pool", ["density", "position"]), named(crate(Vector3.UP * 2, 400), "crate")]
	var start = func(nodes):
		nodes[0].position.y += 0.5
		nodes[0].density = 1500
		await each_tick(0.6)
		await ticks()
	await check_resumes(build, start, func(nodes): return [nodes[1].position], 0.8, 0.01)


func test_a_rope_that_swings_and_reels_what_it_was_tied_to_in_play():
	var build = func():
		return [named(rope(Vector3.ZERO), "rope"), named(crate(Vector3(5, -2, 0), 50), "crate")]
	var start = func(nodes):
		nodes[0].tie(nodes[1], nodes[1].position + Vector3.UP / 2)
		nodes[0].reel(2, 1)
		await ticks(30)
	var read = func(nodes): return Array(nodes[0].get_points()) + [nodes[1].position]
	await check_resumes(build, start, read, 0.7, 0.05)


func test_a_ragdoll_in_mid_fall_with_a_rope_on_its_arm():
	var build = func():
		var doll = named(ragdoll(Vector3.UP * 3), "doll")
		doll.get_skeleton().name = "Figure"
		return [doll, named(rope(Vector3(2, 6, 0)), "rope")]
	var start = func(nodes):
		nodes[1].tie(nodes[0].get_limb("ForearmR"), Vector3(0.29, 3.9, 0))
		nodes[0].go_limp(0.5)
		await ticks(25)
	var read = func(nodes): return limbs_of(nodes[0]).map(func(it): return it.position)
	await check_resumes(build, start, read, 0.6, 0.1)


func test_a_lit_fuse_and_a_character_that_it_threw():
	var build = func():
		add(Props.ground())
		return [
			named(add(Props.character()), "hero"),
			named(blast(Vector3(1, 0, 0)), "first"),
			named(blast(Vector3(-5, 0.1, 0), {"radius": 9}), "second")
		]
	var start = func(nodes):
		await ticks(3)
		nodes[1].detonate()
		nodes[2].detonate(0.5)
		await ticks(10)
	await check_resumes(build, start, func(nodes): return [nodes[0].position], 1.0, 0.01)


func test_wild_numbers_in_a_save_break_nothing():
	add(Props.ground())
	var line = named(rope(Vector3(3, 5, 0)), "rope")
	var doll = named(ragdoll(), "doll")
	await ticks(10)
	save()
	restore(forged('"strength":1.0', '"strength":1e30'))
	await each_tick(1)
	check(doll.strength == 1.0 and straying(doll) < 0.05, "the ragdoll is %s m off" % straying(doll))
	var wild = forged('"length":4.0', '"length":-3.0')
	check_logs("length", func(): LoamSave.load_game(wild))
	await each_tick(1)
	check_near(length_of(line.get_points()), 4.0, 0.05, "the rope's length")
