extends "../support/ai.gd"
## The land holds every body and stops every ray, wherever the camera is and with none at all.

const FAR := Vector2(1700, -2300)
const WALKER := """extends CharacterBody3D
var is_falling := true
func _physics_process(delta):
	velocity.y -= 9.8 * delta * float(is_falling)
	move_and_slide()
"""

var terrain


func land():
	terrain = add(Props.terrain())
	terrain.water_density = 0
	return terrain


func on_ground(place: Vector2, above = 0.0):
	return Vector3(place.x, terrain.height_at(place.x, place.y) + above, place.y)


func height_of(body):
	return body.global_position.y - terrain.height_at(body.global_position.x, body.global_position.z)


func ball(body, place, radius = 0.5):
	body.position = place
	return add(Props.with_shape(body, made(SphereShape3D.new(), {"radius": radius})))


## Level ground at y = 20 round `FAR`, with a ridge across it.
func plain_with_ridge():
	var middle = Vector3(FAR.x, 20, FAR.y)
	add(made(LoamTerrainPad3D.new(), {"position": middle, "size": Vector2(400, 400)}))
	var ridge = {"position": middle + Vector3.UP * 9, "size": Vector2(60, 2), "falloff": 1}
	add(made(LoamTerrainPad3D.new(), ridge))
	return middle


## The foot of a lone trunk, 2 m thick, on gentle ground far from the origin.
func lone_trunk(scatter):
	var shares = {"in_meadow": 1, "in_forest": 1, "in_steppe": 1, "in_wetland": 1, "in_highland": 1}
	var rule = {"spacing": 150, "trunk_radius": 1, "min_scale": 1, "max_scale": 1, "max_slope": 0.04}
	scatter.rules = [made(LoamScatterRule.new(), shares.merged(rule))]
	return scatter.get_item_transform(scatter.find_items(on_ground(FAR), 1500)[0]).origin


func test_every_kind_of_body_rests_on_the_ground_far_from_any_camera():
	land()
	var car = Props.box(on_ground(FAR + Vector2(300, 0), 1.5), Vector3(2, 0.5, 4), VehicleBody3D.new())
	for corner in [
		Vector3(1, -0.4, 1.5), Vector3(-1, -0.4, 1.5), Vector3(1, -0.4, -1.5), Vector3(-1, -0.4, -1.5)
	]:
		add(made(VehicleWheel3D.new(), {"position": corner, "suspension_stiffness": 50}), car)
	var skeleton = add(made(Skeleton3D.new(), {"position": on_ground(FAR + Vector2(0, 600), 1)}))
	skeleton.add_bone("hips")
	var simulator = add(PhysicalBoneSimulator3D.new(), skeleton)
	var bone = Props.with_shape(PhysicalBone3D.new(), BoxShape3D.new())
	bone.set("bone_name", "hips")
	add(bone, simulator)
	simulator.physical_bones_start_simulation()
	var bodies = [
		add(car),
		bone,
		ball(RigidBody3D.new(), on_ground(FAR, 1)),
		ball(Props.script(WALKER).new(), on_ground(-FAR, 1))
	]
	await ticks(180)
	for body in bodies:
		check_near(height_of(body), 0.7, 0.6, "the height of a " + body.get_class())


func test_no_speed_takes_a_rigid_body_through_the_ground():
	land()
	var dice = made(RandomNumberGenerator.new(), {"seed": 4})
	var bodies = []
	for index in 100:
		var place = on_ground(FAR + Vector2(index * 61, 0), 9)
		var size = [0.04, 0.1, 0.4, 1.0, 4.0][index % 5]
		var body = RigidBody3D.new()
		if index % 2:
			ball(body, place, size / 2)
		else:
			add(Props.box(place, Vector3(1, dice.randf_range(0.15, 1), 1) * size, body))
		var way = Vector3(dice.randf_range(-2, 2), -1, dice.randf_range(-2, 2)).normalized()
		body.linear_velocity = way * [8, 40, 150, 480][index / 25]
		bodies.append(body)
	await ticks(90)
	check_equal(
		bodies.map(height_of).filter(func(height): return height < -0.1), [], "the depths of the lost"
	)
	check(not bodies.any(func(it): return it.continuous_cd), "a node's own setting was changed")


func test_a_sudden_force_or_dash_does_not_either():
	land()
	var middle = plain_with_ridge()
	var crate = ball(RigidBody3D.new(), middle + Vector3(90, 2, 0), 0.1)
	var runner = ball(Props.script(WALKER).new(), middle + Vector3(0, 1, 90))
	runner.is_falling = false
	await ticks(3)
	await tree.physics_frame
	crate.apply_central_force(Vector3.DOWN * 20000)
	add(Props.script("extends Node\nvar act\nfunc _physics_process(_d): act.call()").new()).act = func():
		runner.velocity.z = -12000 * float(runner.position.z > middle.z + 80)
	await ticks(20)
	check(height_of(crate) > 0, "the crate is %s m above the ground" % height_of(crate))
	check_near(runner.position.z - middle.z, 3.0, 2.0, "how far short of the ridge the runner is")


func test_a_script_may_still_put_a_body_under_the_ground():
	land()
	var body = ball(RigidBody3D.new(), on_ground(FAR, 3))
	await ticks(5)
	body.position.y -= 20
	await ticks(5)
	check(height_of(body) < -15, "it was brought back up")


func test_a_far_trunk_stops_fast_bodies_shots_sight_and_agents():
	var scatter = add(LoamScatter3D.new(), land())
	var trunk = lone_trunk(scatter)
	var before = trunk + Vector3(0, 2, 6)
	var shots = add(LoamProjectiles3D.new())
	var hits = []
	shots.hit.connect(func(target, place, _normal, _damage, _shooter): hits.append([target, place]))
	shots.fire(before, Vector3.FORWARD * 200, 20, 1)
	var target = player(trunk + Vector3(0, 2, -6))
	var brain = sentry({}, add(made(Node3D.new(), {"position": before + Vector3.DOWN * 1.5})))
	await ticks(LOOK)
	check_equal([hits.size(), hits[0][0], brain.state], [1, scatter, LoamBrain3D.STATE_IDLE])
	check_near(hits[0][1], trunk + Vector3(0, 2, 1), 0.01, "where the shot ended")
	target.position.x += 5
	await ticks(LOOK)
	check(brain.state != LoamBrain3D.STATE_IDLE, "it sees nothing beside the trunk either")

	var crowd = add(LoamCrowd3D.new())
	crowd.set_agent_goal(crowd.add_agent(before + Vector3.DOWN * 1.5), trunk + Vector3(0, 0, -6))
	var nearest = [INF]
	await each_tick(
		6, func(): nearest[0] = minf(nearest[0], flat_distance(crowd.get_agent_position(0), trunk))
	)
	check(nearest[0] > 1.45 and crowd.get_agent_position(0).z < trunk.z - 5, "it came within %s m" % nearest)

	var bullet = ball(RigidBody3D.new(), before + Vector3.BACK * 9, 0.05)
	bullet.linear_velocity = Vector3.FORWARD * 400
	await ticks(10)
	check(bullet.position.z > trunk.z, "the bullet passed through")


func test_a_far_ridge_blocks_sight_and_shields_from_a_blast():
	land()
	var middle = plain_with_ridge()
	var hidden = player(middle + Vector3(0, 1, -6), "Area3D")
	var exposed = player(middle + Vector3(0, 1, 14), "Area3D")
	Props.with_shape(hidden, SphereShape3D.new())
	Props.with_shape(exposed, SphereShape3D.new())
	var brain = sentry({}, add(made(Node3D.new(), {"position": middle + Vector3.BACK * 6})))
	var blast = add(
		made(LoamBlast3D.new(), {"position": middle + Vector3(0, 1, 6), "radius": 20, "damage": 50})
	)
	await ticks(LOOK)
	blast.detonate()
	check_equal([brain.state, hidden.taken.size(), exposed.taken.size()], [LoamBrain3D.STATE_IDLE, 0, 1])


func test_a_long_teleport_arc_lands_on_far_ground():
	land()
	var middle = plain_with_ridge()
	var settings = {
		"position": middle + Vector3(100, 2, 80), "launch_speed": 40, "max_range": 400, "aiming": true
	}
	var arc = add(made(LoamTeleportArc3D.new(), settings))
	arc.rotation.x = 0.7
	await ticks(3)
	check(arc.has_target() and arc.get_target().z < middle.z - 70, "its target is %s" % arc.get_target())
	check_near(arc.get_target().y, 20.0, 0.03)


func test_intersect_ray_meets_the_ground_at_any_distance():
	land()
	for place in [Vector2.ZERO, FAR, FAR * 20]:
		var hit = terrain.intersect_ray(
			on_ground(place + Vector2(0.3, 0.2), 1e5), on_ground(place + Vector2(0.3, 0.2), -1e5)
		)
		check_near(hit.position.y, terrain.height_at(hit.position.x, hit.position.z), 0.002)
		check_near(hit.normal, terrain.normal_at(hit.position.x, hit.position.z), 0.001)
	var distant = terrain.intersect_ray(Vector3(0, 900, 0), Vector3(60000, -100, 0))
	check(distant.position.x > 30000, "it ended at %s" % distant.position)
	check_near(distant.position.y, terrain.height_at(distant.position.x, 0), 0.01)
	check_equal(terrain.intersect_ray(Vector3(0, 900, 0), Vector3(9e8, 900, 0)), {})
	check_equal(terrain.intersect_ray(on_ground(FAR), on_ground(FAR, 9)), {}, "a ray up from the ground")
	add(made(LoamTerrainHole3D.new(), {"position": on_ground(FAR)}))
	check_equal(terrain.intersect_ray(on_ground(FAR, 9), on_ground(FAR, -9)), {}, "a ray down a hole")
	check_equal(check_logs("finite", terrain.intersect_ray.bind(Vector3.INF, Vector3.ZERO)), {})


func test_the_ground_goes_when_its_body_has():
	land()
	var body = ball(RigidBody3D.new(), on_ground(FAR, 1))
	await ticks(3)
	check(Props.ray_down(stage, FAR.x + 1, FAR.y), "there is no ground beside it")
	body.free()
	await ticks(15)
	check_equal(Props.ray_down(stage, FAR.x + 1, FAR.y), {})


func test_a_jump_over_a_chasm_in_a_cave_stays_in_the_cave_even_through_a_save():
	land()
	var floor_height = terrain.height_at(0, 0) - 30
	for x in [-5, 8]:
		add(Props.box(Vector3(x, floor_height - 0.5, 0), Vector3(10, 1, 6)))
	var caver = Props.character(Vector3(-5, floor_height, 0))
	add(made(LoamPersistent.new(), {"id": "caver"}), caver)
	add(caver)
	await ticks(10)
	caver.desired_velocity = Vector3.RIGHT * 6
	await ticks(47)
	caver.jump()
	await ticks(18)
	check(caver.position.x > 0.5 and caver.position.x < 2.5, "it is not over the chasm")
	var path = temporary_file(PackedByteArray())
	check_equal([LoamSave.save_game(path), LoamSave.load_game(path)], [OK, OK])
	await ticks(52)
	check_near(caver.position.y, floor_height, 0.05)
	caver.position = on_ground(FAR, -30)
	await ticks(5)
	check_near(height_of(caver), 0.0, 0.3, "the height of one that was put in solid ground")


func test_scatter_that_cannot_be_afforded_is_refused_with_the_cause():
	var scatter = add(LoamScatter3D.new(), land())
	var usual = scatter.find_items(on_ground(FAR), 90, 0)
	var thick = {"spacing": 0.25, "in_meadow": 1, "trunk_radius": 0.05}
	var faults = {"cover each point": {"spacing": 0.25, "trunk_radius": 10}, "solid items on 32 m": thick}
	faults["sideways"] = {"spacing": 1000, "trunk_radius": 10, "max_scale": 100}
	for words in faults:
		scatter.rules = [made(LoamScatterRule.new(), faults[words])]
		check_equal(check_logs(words, func(): return scatter.find_items(on_ground(FAR), 90, 0)), usual)
	add(Props.character(on_ground(Vector2.ZERO)))
	await ticks(3)


func test_a_question_sees_a_stamp_that_has_just_moved_with_its_parent_among_many():
	land()
	var houses = range(600).map(
		func(index): return add(made(Node3D.new(), {"position": Vector3(5000 + 50 * index, 77, 0)}))
	)
	houses.map(func(house): return add(LoamTerrainPad3D.new(), house))
	await ticks(2)
	houses[7].position = Vector3(FAR.x, 99, FAR.y)
	check_equal([terrain.height_at(FAR.x, FAR.y), terrain.height_at(5400, 0)], [99.0, 77.0])
	for index in 50:
		terrain.height_at(index, 0)
	houses[7].position.y = 88
	await ticks()
	check_equal(terrain.height_at(FAR.x, FAR.y), 88.0)
