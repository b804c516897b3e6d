extends "../support/walking.gd"
## How LoamCharacter3D and other bodies meet.


func test_a_teleport_flings_nothing():
	await stand_on_ground()
	var crate = add(Props.box(Vector3(0.91, 0.5, 0), Vector3.ONE, RigidBody3D.new()))
	await ticks(10)
	walker.teleport(Vector3(30, 0, 0))
	await ticks(5)
	check_near(crate.position, Vector3(0.91, 0.5, 0), 0.03)
	check_equal(Props.ray_down(stage, 30, 0).collider, walker)


func test_a_thrown_body_does_not_move_it_but_a_frozen_one_does():
	await stand_on_ground()
	var ball = add(Props.with_shape(RigidBody3D.new(), SphereShape3D.new(), Vector3(-2, 1, 0)))
	ball.linear_velocity = Vector3(20, 0, 0)
	await ticks(30)
	check_near(walker.position, Vector3.ZERO, 0.01)
	ball.freeze = true
	ball.transform = Transform3D(Basis(), Vector3(1.5, 0, 0))
	await ticks(3)
	check_near(walker.position.x, 0.4, 0.01)


func test_areas_and_rays_see_it():
	await stand_on_ground()
	var area = add(Props.box(Vector3(3, 1, 0), Vector3.ONE, Area3D.new()))
	await walk(Vector3(3, 0, 0), 60)
	check(area.overlaps_body(walker), "the area missed it")
	check_equal(Props.ray_down(stage, 3, 0).collider, walker)


func test_two_characters_block_each_other():
	await stand_on_ground()
	add(Props.character(Vector3(3, 0, 0)))
	await walk(Vector3(4, 0, 0), 60)
	check_near(walker.position.x, 2.2, 0.03)


func test_one_whose_shape_is_off_blocks_nobody():
	await stand_on_ground()
	var ghost = add(Props.character(Vector3(3, 0, 0)))
	await ticks()
	ghost.get_node("Shape").disabled = true
	check_near((await walk(Vector3(4, 0, 0), 60)).x, 4.0, 0.001)


func test_it_passes_through_a_collision_exception():
	await stand_on_ground()
	var wall = add(Props.box(Vector3(2, 1, 0), Vector3(1, 2, 4)))
	await walk(Vector3(4, 0, 0), 30)
	walker.add_collision_exception_with(wall)
	check_near((await walk(Vector3(4, 0, 0), 45)).x, 3.0, 0.001)
	walker.remove_collision_exception_with(wall)
	await walk(Vector3(-4, 0, 0), 45)
	check_near(walker.position.x, 2.9, 0.01)


func test_it_moves_as_its_own_shape_however_that_is_turned_or_changed():
	add(Props.ground())
	add(Props.box(Vector3(4.5, 2, 0), Vector3(1, 4, 20)))
	walker = add(Props.box(Vector3(0, 1, 0), Vector3(3, 1, 1), LoamCharacter3D.new()))
	await walk(Vector3(4, 0, 0), 70)
	check_near(walker.position, Vector3(2.5, 0.5, 0), 0.01)
	walker.rotation.y = PI / 2
	await ticks(30)
	check_near(walker.position, Vector3(3.5, 0.5, 0), 0.01)
	walker.get_node("Shape").shape = CylinderShape3D.new()
	walker.get_node("Shape").shape.radius = 0.25
	await ticks(30)
	check_near(walker.position, Vector3(3.75, 1, 0), 0.01)


func test_it_waits_for_a_level_that_comes_late():
	walker = add(Props.character(Vector3(0, 1, 0)))
	await ticks(60)
	check_equal(walker.position.y, 1.0)
	var level = CSGBox3D.new()
	level.use_collision = true
	add(level)
	await ticks(40)
	check(walker.is_grounded() and absf(walker.position.y - 0.5) < 0.01, "it is at %s" % walker.position)


func test_a_platform_carries_its_own_child_only_once():
	var platform = add(Props.ground())
	platform.rotation.y = 1.0
	walker = add(Props.character(Vector3(2, 0.5, 0)), platform)
	await ticks(5)
	await each_tick(1.0, func(): platform.position.x += 0.05)
	await ticks()
	check_near(walker.position, Vector3(2, 0.5, 0), 0.01)
