extends "../support/controls.gd"
## The shapes, bodies and areas that a character must treat as a stock body does.


func shaped(shape, feet):
	for pair in [["size", Vector3(0.8, 1.8, 0.8)], ["radius", 0.4], ["height", 1.8]]:
		shape.set(pair[0], pair[1])
	var body = add(Props.character(feet))
	body.get_node("Shape").shape = shape
	return body


func sheet(corners, is_two_sided = false):
	var shape = made(ConcavePolygonShape3D.new(), {"backface_collision": is_two_sided})
	shape.set_faces([0, 1, 2, 0, 2, 3].map(func(index): return corners[index]))
	return add(Props.with_shape(StaticBody3D.new(), shape))


func _ease_from_velocity():
	add(Props.ground())
	var body = hero()
	var belt = add(Props.box(Vector3(0, 0, 9), Vector3(99, 1, 4)))
	belt.constant_linear_velocity = Vector3(3, 0, 0)
	var rider = hero({}, Vector3(0, 0.5, 9))
	await wait(0.2)
	body.knock_back(Vector3(5, 0, 0))
	rider.jump()
	var fastest = [0.0, 0.0]
	var ease_both = func():
		for index in 2:
			var each = [body, rider][index]
			each.desired_velocity = each.velocity.lerp(Vector3.ZERO, 4.0 / rate)
			fastest[index] = maxf(fastest[index], each.get_real_velocity().x)
	await each_tick(3, ease_both)
	check_near(Vector2(fastest[0], fastest[1]), Vector2(5, 3), 0.05, "the top speeds")
	check_near(body.velocity, Vector3.ZERO, 0.01)


func test_easing_from_velocity_does_not_feed_a_knock_or_a_ride_back_in():
	await at_each_rate(_ease_from_velocity)


func test_walking_with_a_knock_adds_to_it():
	add(Props.ground())
	var body = hero()
	await wait(0.2)
	body.knock_back(Vector3(6, 4, 0))
	await wait(0.1)
	body.desired_velocity = Vector3(4, 0, 0)
	await wait(0.1)
	check_near(body.velocity.x, 10.0, 0.01)


func _write_velocity():
	add(Props.ground())
	var body = hero()
	await wait(0.2)
	body.velocity.y = 12
	check_near(await peak(body, 3), 144 / 19.6, 0.02)
	body.velocity.x = 6
	await wait(1)
	check_near(body.position.x, 1.5, 0.11, "a dash")
	body.jump()
	await wait(0.1)
	body.velocity.y = -20
	await wait(0.1)
	check(body.is_grounded(), "a ground pound did nothing")


func test_writing_velocity_changes_its_motion():
	await at_each_rate(_write_velocity)


func _fall_in_areas():
	add(Props.ground())
	var moon = add(Props.box(Vector3.ZERO, Vector3(20, 200, 20), Area3D.new()))
	made(moon, {"gravity_space_override": Area3D.SPACE_OVERRIDE_REPLACE, "gravity": 1.6})
	var fan = add(Props.box(Vector3(40, 0, 0), Vector3(20, 200, 20), Area3D.new()))
	made(
		fan,
		{
			"gravity_space_override": Area3D.SPACE_OVERRIDE_COMBINE,
			"gravity": 1,
			"gravity_direction": Vector3(2, 11.8, 0)
		}
	)
	var bodies = [Vector3(0, 50, 0), Vector3(40, 0.01, 0), Vector3(5, 50, 0)].map(
		func(it): return hero({}, it)
	)
	bodies[2].collision_layer = 2
	await wait(1)
	check_near(bodies[0].position.y, 49.2, 0.06, "on the moon")
	check_near(bodies[1].position, Vector3(41, 1, 0), 0.15, "over a fan")
	check_near(bodies[2].position.y, 45.1, 0.35, "on another layer")
	bodies[0].teleport(Vector3.ZERO)
	await wait(0.2)
	bodies[0].jump()
	check_near(await peak(bodies[0], 3), 9.8 / 1.6, 0.02, "a jump on the moon")


func test_it_feels_an_areas_gravity():
	await at_each_rate(_fall_in_areas)


func _jump_in_a_crease():
	for side in [-1, 1]:
		var face = add(Props.box(Vector3.ZERO, Vector3(20, 1, 20)))
		face.rotation_degrees.z = side * 55
		face.get_child(0).position.y = -0.5
	var bodies = [hero({}, Vector3(0.1, 1, 0)), controller("LoamCharacter3D", Vector3(0.1, 1, 5))]
	await wait(1.5)
	var rest = bodies[0].position.y
	check(bodies[0].is_grounded() and bodies[1].is_on_floor(), "it is not held up")
	bodies[0].jump()
	check_near(await peak(bodies[0], 1), rest + 1, 0.02)
	bodies[1].leap = 4.5
	check(await peak(bodies[1], 1) > rest + 1, "a script cannot jump")


func test_steep_faces_that_hold_it_up_let_it_jump():
	await at_each_rate(_jump_in_a_crease)


func test_boxes_and_cylinders_glide_along_a_wall_of_2_km():
	var turn = Transform3D(Basis(Vector3.UP, 0.5))
	for kind in ["box", "mesh", "hull"]:
		for part in [
			[Vector3(0, -0.5, 0), Vector3(2000, 1, 2000)], [Vector3(0, 2, 1.5), Vector3(2000, 4, 1)]
		]:
			var body = add(Props.box(part[0], part[1]))
			var mesh = made(BoxMesh.new(), {"size": part[1]})
			body.transform = turn * body.transform
			if kind != "box":
				body.get_child(0).shape = (
					mesh.create_trimesh_shape() if kind == "mesh" else mesh.create_convex_shape()
				)
		var bodies = [
			shaped(BoxShape3D.new(), turn * Vector3(200, 0.05, 0)),
			shaped(CylinderShape3D.new(), turn * Vector3(190, 0.05, 0))
		]
		for body in bodies:
			body.desired_velocity = turn * Vector3(3, 0, 3)
		await ticks(40)
		var jolts = []
		var watch = func():
			for body in bodies:
				jolts.append(
					(
						body.get_position_delta().distance_to(turn * Vector3(0.05, 0, 0))
						+ float(not body.is_grounded())
					)
				)
		await each_tick(3, watch)
		check(jolts.max() < 0.005, "by a %s they jolt %s m" % [kind, jolts.max()])
		clear()


func _creep_onto_a_step():
	add(Props.ground())
	add(Props.box(Vector3(0, 0.125, 6), Vector3(50, 0.25, 10)))
	var shapes = [CapsuleShape3D.new(), CylinderShape3D.new(), BoxShape3D.new(), CapsuleShape3D.new()]
	var bodies = range(4).map(func(index): return shaped(shapes[index], Vector3(index * 3 - 9, 0.02, 0.57)))
	shapes[3].radius = 0.15
	bodies[3].position.z = 0.82
	for body in bodies:
		body.desired_velocity = Vector3(0.3, 0, 0.05)
	await wait(14)
	for body in bodies:
		check_near(body.position.y, 0.25, 0.01, body.get_node("Shape").shape.get_class())


func test_every_shape_climbs_a_step_that_it_creeps_onto():
	await at_each_rate(_creep_onto_a_step)


func test_the_largest_float_in_a_height_map_is_a_hole():
	var map = made(HeightMapShape3D.new(), {"map_width": 17, "map_depth": 17})
	map.map_data = range(289).map(func(it): return 3.4028234e38 if absi(it % 17 - 8) < 2 else 0.0)
	add(Props.with_shape(StaticBody3D.new(), map))
	var body = hero({}, Vector3(-5, 0.5, 0.3))
	await wait(0.5)
	check(body.is_grounded(), "the map does not hold it")
	body.desired_velocity = Vector3(2, 0, 0)
	await wait(3)
	check(body.position.y < -3, "it is at %s" % body.position)


func _pass_back_faces():
	add(Props.ground())
	for z in [0, 20]:
		sheet([Vector3(2, 3, z - 5), Vector3(2, 3, z + 5), Vector3(2, 0, z + 5), Vector3(2, 0, z - 5)], z > 0)
	sheet([Vector3(45, 2, -5), Vector3(55, 2, -5), Vector3(55, 2, 5), Vector3(45, 2, 5)]).scale.z = -1
	var bodies = [Vector3(0, 0, 2), Vector3(4, 0, -2), Vector3(4, 0, 20), Vector3(50, 0, 0)].map(
		func(it): return hero({}, it)
	)
	bodies[3].jump_height = 3
	await wait(0.2)
	for index in 3:
		bodies[index].desired_velocity = Vector3(2 if index == 0 else -2, 0, 0)
	bodies[3].jump()
	var fastest = [0.0]
	await each_tick(2, func(): fastest[0] = maxf(fastest[0], bodies[1].get_real_velocity().length()))
	check_near(
		Vector3(bodies[0].position.x, bodies[1].position.x, bodies[2].position.x), Vector3(1.6, 0, 2.4), 0.06
	)
	check_near(fastest[0], 2.0, 0.01, "the top speed through a back face")
	check_near(bodies[3].position.y, 2.0, 0.01, "the one that jumped through a mirrored floor")


func test_it_passes_through_a_back_face_unless_that_is_solid():
	await at_each_rate(_pass_back_faces)


func test_sight_passes_through_a_back_face():
	sheet([Vector3(2, 3, -5), Vector3(2, 3, 5), Vector3(2, 0, 5), Vector3(2, 0, -5)])
	var brains = [0, 4].map(
		func(x): return sentry({"field_of_view_degrees": 360, "target": player(Vector3(4 - x, 1, 0))})
	)
	brains[1].position.x = 4
	await ticks(LOOK)
	check_equal(brains.map(func(it): return it.state == LoamBrain3D.STATE_IDLE), [true, false])


func _ride_belts():
	add(Props.box(Vector3(0, -0.5, 0), Vector3(40, 1, 14))).constant_linear_velocity = Vector3(2, 0, 0)
	add(Props.box(Vector3(0, -0.5, 50), Vector3(9, 1, 9))).constant_angular_velocity = Vector3(0, PI / 2, 0)
	var bodies = [hero(), controller("LoamCharacter3D", Vector3(0, 0, 3)), hero({}, Vector3(2, 0, 50))]
	var crowd = add(LoamCrowd3D.new())
	var agent = crowd.add_agent(Vector3(0, 0, -4))
	await wait(0.3)
	var places = func(): return bodies.map(func(it): return it.position) + [crowd.get_agent_position(agent)]
	var before = places.call()
	await wait(1)
	for index in [0, 1, 3]:
		check_near(places.call()[index] - before[index], Vector3(2, 0, 0), 0.01, "rider %d" % index)
	var hub = Vector3(0, 0, 50)
	check_near(
		bodies[2].position - hub, (before[2] - hub).rotated(Vector3.UP, PI / 2), 0.01, "on a turntable"
	)
	check_near(bodies[0].get_platform_velocity(), Vector3(2, 0, 0), 0.01)


func test_a_static_bodys_constant_velocities_carry_it():
	await at_each_rate(_ride_belts)


func test_it_walks_on_ground_made_in_the_physics_server_as_that_changes():
	add(Props.box(Vector3(0, -30.5, 0), Vector3(99, 1, 99)))
	var land = PhysicsServer3D.body_create()
	var shape = PhysicsServer3D.heightmap_shape_create()
	afterwards(PhysicsServer3D.free_rid.bind(shape))
	var fill = func(height):
		var heights = PackedFloat32Array(range(289).map(func(it): return height + it % 17 * 0.1))
		var data = {"width": 17, "depth": 17, "heights": heights, "min_height": -9, "max_height": 9}
		PhysicsServer3D.shape_set_data(shape, data)
	fill.call(-0.8)
	PhysicsServer3D.body_set_mode(land, PhysicsServer3D.BODY_MODE_STATIC)
	PhysicsServer3D.body_add_shape(land, shape)
	PhysicsServer3D.body_attach_object_instance_id(land, stage.get_instance_id())
	PhysicsServer3D.body_set_space(land, stage.get_world_3d().space)
	var bodies = [hero({}, Vector3.UP), controller("LoamCharacter3D", Vector3(0, 1, 3))]
	var check_heights = func(height, what):
		for body in bodies:
			check_near(body.position.y, height, 0.01, what)
	await wait(1)
	check_heights.call(0.0, "on it")
	check_equal(bodies[0].get_contacts()[0].collider, stage)
	fill.call(-1.8)
	await wait(1)
	check_heights.call(-1.0, "on new heights")
	PhysicsServer3D.body_set_shape_transform(land, 0, Transform3D(Basis(), Vector3(5, 0, 0)))
	await wait(1)
	check_heights.call(-1.5, "on a moved shape")
	check_near(bodies[0].position.x, 0.0, 0.01, "it was carried, and its x")
	PhysicsServer3D.body_set_shape_disabled(land, 0, true)
	await wait(3.2)
	check_heights.call(-30.0, "under a disabled shape")
	PhysicsServer3D.free_rid(land)
	await ticks(3)


func _move_with_two_shapes():
	add(Props.ground())
	add(Props.box(Vector3(5, 2, 0), Vector3(1, 4, 20)))
	add(Props.box(Vector3(-5, 2.7, 0), Vector3(1, 1, 20)))
	var body = hero()
	Props.with_shape(body, made(BoxShape3D.new(), {"size": Vector3(1, 0.2, 0.2)}), Vector3(1, 1, 0))
	Props.with_shape(body, made(SphereShape3D.new(), {"radius": 0.3}), Vector3(0, 2.3, 0))
	body.move_child(body.get_node("Shape"), 2)
	for case in [[4, 3.0], [-8, -4.2]]:
		body.desired_velocity = Vector3(case[0], 0, 0)
		await wait(1.5)
		check_near(body.position, Vector3(case[1], 0, 0), 0.01)


func test_every_shape_of_its_body_blocks_it():
	await at_each_rate(_move_with_two_shapes)


func test_an_exception_on_either_side_counts_at_once():
	add(Props.box(Vector3(0, -9.5, 0), Vector3(99, 1, 99)))
	# So many that they are checked by turns.
	for index in 70:
		hero({}, Vector3(index - 35, -9, 40))
	for is_scripted in [false, true]:
		for is_own in [false, true]:
			var floor_body = add(Props.box(Vector3(0, -0.5, 0), Vector3(20, 1, 20)))
			var wall = add(Props.box(Vector3(2, 1, 0), Vector3(1, 2, 9)))
			var body = controller() if is_scripted else hero()
			var exempt = func(other):
				(body if is_own else other).add_collision_exception_with(other if is_own else body)
			await wait(0.2)
			exempt.call(wall)
			body.set("wish" if is_scripted else "desired_velocity", Vector3(4, 0, 0))
			await wait(1)
			check_near(body.position.x, 4.0, 0.001, "through a wall")
			(body if is_own else wall).remove_collision_exception_with(wall if is_own else body)
			body.set("wish" if is_scripted else "desired_velocity", Vector3(-4, 0, 0))
			await wait(1)
			check_near(body.position.x, 2.9, 0.01, "back at that wall")
			exempt.call(floor_body)
			await wait(1.0 / 60)
			check(not body.is_grounded(), "it still stands on the floor")
			for node in [body, wall, floor_body]:
				node.free()


func test_its_process_mode_counts_while_the_tree_is_paused():
	add(Props.ground())
	var bodies = [hero(), hero({}, Vector3(3, 0, 0)), controller("LoamCharacter3D", Vector3(0, 0, 5))]
	bodies[0].process_mode = Node.PROCESS_MODE_ALWAYS
	bodies[2].process_mode = Node.PROCESS_MODE_WHEN_PAUSED
	await wait(0.2)
	bodies[0].desired_velocity = Vector3(3, 0, 0)
	bodies[1].desired_velocity = Vector3(3, 0, 0)
	bodies[2].wish = Vector3(3, 0, 0)
	tree.paused = true
	afterwards(func(): tree.paused = false)
	await wait(1)
	var places = bodies.map(func(it): return it.position.x)
	check_near(Vector3(places[0], places[1], places[2]), Vector3(2.2, 3, 3), 0.06)
