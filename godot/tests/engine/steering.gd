extends "../support/case.gd"
## Characters that steer. The behaviours' own cases are tested in the core.

const Props := preload("../support/props.gd")


func test_it_goes_round_a_wall_faces_its_way_and_says_once_that_it_has_arrived():
	add(Props.ground())
	add(Props.box(Vector3(3, 1, 0), Vector3(0.5, 2, 6)))
	for backend in [LoamCharacter3D.BACKEND_LOAM, LoamCharacter3D.BACKEND_GODOT]:
		var walker = add(Props.character())
		var arrivals = []
		walker.backend = backend
		walker.arrived.connect(func(): arrivals.append(walker.position))
		await each_tick(1, walker.steer.bind(LoamSteering.ARRIVE, Vector3(6, 0, 0)))
		check(-walker.basis.z.dot(walker.velocity.normalized()) > 0.95, "it does not face its way")
		await each_tick(5, walker.steer.bind(LoamSteering.ARRIVE, Vector3(6, 0, 0)))
		check(walker.has_arrived() and arrivals.size() == 1, "it arrived at %s" % [arrivals])
		check_near(walker.position, Vector3(6, 0, 0), 0.1)
		walker.free()


func test_it_follows_a_node_and_stands_when_that_is_freed():
	add(Props.ground())
	var bait = add(Node3D.new())
	var pet = Props.character(Vector3(5, 0, 5))
	pet.steering = LoamSteering.pet()
	pet.steer(LoamSteering.FORMATION, bait)
	add(pet)
	await each_tick(4, func(): bait.position.x -= 0.05)
	check_near(pet.position - bait.position, Vector3(1.3, 0, 0.75), 0.15)
	bait.free()
	await ticks(30)
	check_equal(pet.velocity, Vector3.ZERO)


func test_it_arrives_beside_a_body_that_is_on_its_goal():
	add(Props.ground())
	for type in ["LoamCharacter3D", "CharacterBody3D", "StaticBody3D"]:
		for by_node in [true, false]:
			var body = add(Props.with_shape(ClassDB.instantiate(type), CapsuleShape3D.new(), Vector3.UP))
			var walker = add(Props.character(Vector3(-4, 0, 1)))
			walker.steer(LoamSteering.ARRIVE, body if by_node else Vector3.ZERO)
			await ticks(300)
			var case = "%s by node %s, at %s" % [type, by_node, walker.position]
			check(walker.has_arrived() and walker.position.length() < 1.3, "it has not arrived: " + case)
			check_near(walker.velocity, Vector3.ZERO, 0.01, case)
			body.free()
			walker.free()


func test_a_flyer_brings_its_origin_along_a_path():
	var flyer = add(Props.with_shape(LoamCharacter3D.new(), SphereShape3D.new()))
	flyer.motion_mode = CharacterBody3D.MOTION_MODE_FLOATING
	flyer.steer(LoamSteering.FOLLOW_PATH, [Vector3(0, 4, 0), Vector3(3, 4, 0)])
	await ticks(240)
	check_near(flyer.position, Vector3(3, 4, 0), 0.1)
	flyer.steer(LoamSteering.NONE, null)
	flyer.desired_velocity = Vector3.DOWN
	await ticks(60)
	check_near(flyer.position, Vector3(3, 3, 0), 0.1)


func test_a_mech_squad_keeps_apart_as_members_come_and_go():
	add(Props.ground())
	var steering = LoamSteering.mech()
	var squad = [add(Props.character())]
	for index in 5:
		squad.append(add(Props.character(steering.get_spawn_offset(index))))
		squad.back().steer(LoamSteering.FORMATION, squad[0])
	squad.map(func(mech): mech.steering = steering)
	for tick in 1200:
		squad[0].desired_velocity = Vector3.FORWARD.rotated(Vector3.UP, tick * 0.006) * 4
		if tick == 400:
			squad.pop_at(1).free()
		await ticks()
		for mech in squad:
			var gaps = squad.map(func(other): return mech.position.distance_to(other.position))
			gaps.sort()
			check(gaps[1] >= 3.2, "two are %s m apart on tick %d" % [gaps[1], tick])
	squad[0].desired_velocity = Vector3.ZERO
	await ticks(600)
	for mech in squad.slice(1, 3):
		check_near(mech.position.distance_to(squad[0].position), 9.0, 0.5, "the first row's distance")


func test_a_handler_may_free_the_one_that_arrived():
	add(Props.ground())
	var walkers = [add(Props.character()), add(Props.character(Vector3(5, 0, 0)))]
	walkers[0].arrived.connect(walkers[1].free)
	walkers[0].arrived.connect(walkers[0].queue_free)
	walkers.map(func(walker): walker.steer(LoamSteering.ARRIVE, walker.position))
	await ticks(10)
	check(not walkers.any(is_instance_valid), "one is left")


func test_bad_orders_are_refused_and_leave_the_last_one_standing():
	add(Props.ground())
	var walker = add(Props.character())
	walker.steer(LoamSteering.ARRIVE, Vector3(1, 0, 0))
	check_logs("not one of", walker.steer.bind(99, null))
	check_logs("a Vector3 or a Node3D", walker.steer.bind(LoamSteering.SEEK, "home"))
	check_logs("must be finite", walker.steer.bind(LoamSteering.FLEE, Vector3.INF))
	check_logs("its own target", walker.steer.bind(LoamSteering.PURSUE, walker))
	check_logs("leader must be", walker.steer.bind(LoamSteering.FORMATION, Vector3.ZERO))
	for path in [[], [Vector3.ZERO, 1], Vector3.ZERO]:
		check_logs("a path must be", walker.steer.bind(LoamSteering.PATROL, path))
	walker.steering = LoamSteering.new()
	walker.steering.max_speed = NAN
	var logged = await log_watch.provoke_during(ticks.bind(60))
	check(logged.size() == 1 and "max_speed must be" in logged[0], str(logged))
	check_near(walker.position, Vector3(1, 0, 0), 0.1)
