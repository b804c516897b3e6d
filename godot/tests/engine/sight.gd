extends "../support/ai.gd"
## What a brain sees, and what that costs.

const COUNTING_BODY := """extends Node3D
var looks := []
func _can_see(_target):
	looks.append(Engine.get_physics_frames())
	return false
"""


func sees(brain):
	await ticks(LOOK)
	return brain.get_seen_target() != null


func counted(count):
	var script = Props.script(COUNTING_BODY)
	var bodies = range(count).map(func(_index): return add(script.new()))
	for body in bodies:
		sentry({}, body)
	return bodies


func most_in_a_tick(bodies):
	var counts = {}
	for body in bodies:
		for frame in body.looks:
			counts[frame] = counts.get(frame, 0) + 1
	return counts.values().max()


func test_it_sees_within_its_distance_and_field_of_view():
	var target = add(Node3D.new())
	var brain = sentry({"target": target, "sight_distance": 10.0, "field_of_view_degrees": 90.0})
	brain.rotation.y = 1.0
	for case in [
		[0, 9.9, true], [0, 10.1, false], [44, 5, true], [46, 5, false], [-44, 5, true], [180, 1, false]
	]:
		target.position = (
			brain.transform * (Vector3.FORWARD.rotated(Vector3.UP, deg_to_rad(case[0])) * case[1])
		)
		check_equal(await sees(brain), case[2], "whether it sees %s" % [case])
	brain.field_of_view_degrees = 360
	check(await sees(brain), "it does not see all round")


func test_geometry_on_its_mask_hides_a_target_and_characters_do_not():
	add(Props.ground())
	var brain = monster(Vector3.ZERO, {"controls_body": false})
	player(Vector3(0, 0, -10), "LoamCharacter3D")
	for z in [-2, -4, -6]:
		add(Props.character(Vector3(0, 0, z)))
	check(await sees(brain), "characters hide it")
	var wall = add(Props.box(Vector3(0, 1, -8), Vector3(4, 4, 0.05)))
	wall.collision_layer = 4
	check(not await sees(brain), "it sees through a wall")
	brain.sight_mask = 1
	check(await sees(brain), "a wall off its mask hides it")


func test_csg_and_dungeons_hide_a_target():
	var brain = sentry()
	player(Vector3(0, 1.5, -12))
	var csg = add(made(CSGBox3D.new(), {"use_collision": true, "position": Vector3(0, 1.5, -3)}))
	check(not await sees(brain), "it sees through CSG")
	csg.free()
	check(await sees(brain), "it is blind")
	add(made(LoamDungeon3D.new(), {"plan": Props.hall()}))
	check(not await sees(brain), "it sees through a dungeon")


func test_a_targets_own_body_does_not_hide_it():
	var brain = sentry()
	var holder = add(made(Node3D.new(), {"position": Vector3(-2, 1.5, -5)}))
	add(Props.box(Vector3.ZERO, Vector3.ONE), holder)
	var crate = add(Props.box(Vector3(2, 1.5, -5), Vector3.ONE, made(RigidBody3D.new(), {"freeze": true})))
	for target in [holder, crate, add(Marker3D.new(), crate)]:
		brain.target = target
		await ticks(LOOK)
		check_equal(brain.get_seen_target(), target)


func test_a_brain_left_at_a_characters_feet_sees_over_a_kerb():
	add(Props.ground())
	add(Props.box(Vector3(0, 0.1, -2), Vector3(4, 0.6, 0.2)))
	player(Vector3(0, 0, -10), "LoamCharacter3D")
	check(await sees(add(LoamBrain3D.new(), add(Props.character()))), "it looks from the floor")


func test_it_takes_the_nearest_of_its_group_that_it_can_see_and_keeps_to_it():
	var brain = sentry()
	var players = [Vector3(-3, 1.5, -4), Vector3(3, 1.5, -8), Vector3(3, 1.5, -12)].map(player)
	var wall = add(Props.box(Vector3(-2, 1.5, -2), Vector3(2, 3, 0.2)))
	await ticks(2 * LOOK)
	check_equal(brain.get_seen_target(), players[1])
	wall.free()
	await ticks(LOOK)
	check_equal(brain.get_seen_target(), players[1], "with a nearer one in view, its target")
	players[1].free()
	await ticks(LOOK)
	check_equal(brain.get_seen_target(), players[0], "with that one freed, its target")


func test_it_sees_nothing_in_another_world():
	var viewport = add(made(SubViewport.new(), {"own_world_3d": true}))
	player(Vector3(0, 1.5, -5)).reparent(viewport)
	check_equal([await sees(sentry()), await sees(sentry({}, viewport))], [false, true])


func test_the_cheap_tests_come_before_any_ray():
	var body = counted(1)[0]
	var target = player(Vector3(0, 1.5, 5))
	await ticks(LOOK)
	target.position.z = -30
	await ticks(LOOK)
	check_equal(body.looks, [])
	target.position.z = -5
	await ticks(60)
	check_near(body.looks.size(), 10, 1, "the looks in a second")


func test_rays_are_spread_over_the_ticks():
	var bodies = counted(60)
	await ticks(LOOK)
	player(Vector3(0, 1.5, -5))
	await ticks(60)
	check_equal(most_in_a_tick(bodies), 10)


func test_a_short_budget_is_kept_and_shared_fairly():
	use_setting("loam/minds/sight_rays_per_tick", 4)
	player(Vector3(0, 1.5, -5))
	var bodies = counted(60)
	await ticks(150)
	var looks = bodies.map(func(body): return body.looks.size())
	check_equal(most_in_a_tick(bodies), 4)
	check(looks.min() >= 9 and looks.max() <= 11, "they had from %d to %d looks" % [looks.min(), looks.max()])
