extends "../support/twins.gd"
## What controller scripts do besides calling move_and_slide() on every tick.


func test_moves_that_are_skipped_on_a_platform_do_not_fling_it():
	var platform = add(Props.box(Vector3(0, -0.5, 0), Vector3(40, 1, 40), AnimatableBody3D.new()))
	var bodies = await pair()
	var drive = func(): platform.position.x += 2.0 / 60
	await each_tick(0.3, drive)
	give(bodies, "is_idle", true)
	await each_tick(0.5, drive)
	give(bodies, "is_idle", false)
	give(bodies, "leap", 4.5)
	await each_tick(0.3, drive)
	check_alike(bodies, "in the jump", 0.1)


func test_keeping_to_a_floor_is_no_collision_and_pressing_on_one_is():
	add(Props.ground())
	var body = (await pair())[0]
	body.is_idle = true
	for case in [[0, false, 0], [-1, true, 1]]:
		body.velocity = Vector3(3, case[0], 0)
		check_equal([body.move_and_slide(), body.get_slide_collision_count()], case.slice(1))
		check(body.is_on_floor(), "it has left the floor")


func test_a_script_that_calls_move_and_collide_is_moved_by_nothing_else():
	add(Props.ground())
	var source = """extends LoamCharacter3D
func _physics_process(delta):
	velocity = Vector3.RIGHT * 3
	move_and_collide(velocity * delta)
"""
	var body = add(made(Props.script(source).new(), {"position": Vector3.UP * 5}))
	await wait(1)
	check_near(body.position, Vector3(3, 5, 0), 0.06)


func test_with_its_shape_off_it_passes_through_walls_and_floors():
	add(Props.ground())
	add(Props.box(Vector3(2, 2, 0), Vector3(1, 4, 60)))
	var bodies = await pair()
	for body in bodies:
		body.find_children("", "CollisionShape3D", false, false)[0].disabled = true
	give(bodies, "wish", Vector3(5, 0, 0))
	await wait(1)
	check_alike(bodies, "beyond the wall")


func test_a_floating_body_keeps_its_speed_along_a_wall():
	add(Props.box(Vector3(1.5, 0, 0), Vector3(1, 40, 60)))
	var bodies = await pair({"is_idle": true, "motion_mode": CharacterBody3D.MOTION_MODE_FLOATING})
	var fly = func(body):
		body.position.y = 0
		body.velocity = Vector3(4, 0, 2)
		body.move_and_slide()
	await each_tick(2, func(): bodies.map(fly))
	check_near(bodies[0].position, bodies[1].position - APART, 0.05)


func test_it_is_carried_by_a_character_that_it_stands_on_and_pushes_no_crate():
	add(Props.ground())
	var mount = controller("LoamCharacter3D", Vector3.ZERO)
	var rider = controller("LoamCharacter3D", Vector3.UP * 2.2)
	var crate = add(Props.box(Vector3(3, 0.5, 0), Vector3.ONE, RigidBody3D.new()))
	await wait(1)
	mount.wish = Vector3.RIGHT
	await wait(1)
	check_near(rider.position.x, 1.0, 0.05)
	await wait(2)
	check_near(crate.position.x, 3.0, 0.05)
