extends "../support/trackers.gd"
## LoamXRRig3D under scripted trackers: teleports, turns and hands.


func looking(rig):
	return -rig.head.global_basis.z


func test_it_starts_with_the_feet_where_it_was_put_wherever_the_player_stands():
	wear()
	stand(Vector3(1.5, 1.6, -0.3), 2.0)
	add(Props.ground())
	var rig = RIG.instantiate()
	rig.position = Vector3(4, 0, 4)
	rig.rotation.y = PI / 2
	add(rig)
	await ticks(10)
	check_near(rig.head.global_position, Vector3(4, 1.6, 4), 0.02)
	check_near(looking(rig), Vector3.LEFT, 0.001)
	check(rig.has_headset(), "it has no headset")


func test_a_teleport_puts_the_feet_on_the_target_however_far_they_are_from_the_centre():
	var rig = await start()
	await walk(Vector3(1.5, 0, 1))
	var target = await teleport(rig)
	check_near(target, Vector3(1.4, 0, -4.35), 0.05, "the target")
	check_near(under_head(rig), target, 0.015, "the ground under the head")
	check_near(rig.global_position, target, 0.015, "the body")
	check_near(rig.head.global_position.y, 1.6, 0.015, "the eyes' height")


func test_it_moves_only_while_the_view_is_black():
	var rig = await start()
	var seen = []
	listen(rig.teleported, func(): seen.append(darkness(rig)))
	await give(left, "primary", Vector2(0, 1))
	left.set_input("primary", Vector2.ZERO)
	var shades = []
	await each_tick(0.5, func(): shades.append(darkness(rig)))
	check_equal([seen, shades[-1]], [[1.0], 0.0])
	check_near(shades.filter(func(it): return it > 0).size(), 12, 1, "the ticks that it fades for")
	rig.fade_seconds = 0
	await teleport(rig)
	check_equal(seen, [1.0, 0.0])


func test_the_stick_picks_the_facing_and_its_spring_back_does_not():
	var rig = await start()
	pose(head, EYES, 0.7)
	for pair in [
		[Vector2(1, 0), Vector3.RIGHT], [Vector2(0, -1), Vector3.BACK], [Vector2(0, 1), Vector3.FORWARD]
	]:
		var hand = rig.left_hand.global_basis
		await give(left, "primary", Vector2(0, 1))
		await give(left, "primary", pair[0])
		await give(left, "primary", Vector2(-0.4, 0.2))
		await give(left, "primary", Vector2.ZERO, 25)
		check_near(looking(rig), hand * pair[1], 0.001, "the view after %s" % pair[0])
		check_near(-rig.global_basis.z, looking(rig), 0.001, "the body's front")


func test_aiming_straight_down_faces_the_way_of_the_controllers_top():
	var rig = await start()
	pose(left, Vector3(0, 1, -0.2), PI / 2, -PI / 2)
	check_near(await teleport(rig), Vector3(0, 0, -0.2), 0.01)
	check_near(looking(rig), Vector3.LEFT, 0.001)


func test_nothing_happens_without_a_target_a_tracked_hand_or_leave_to_teleport():
	var rig = await start()
	var wall = add(Props.box(Vector3(0, 2, -2), Vector3(9, 4, 0.1)))
	await teleport(rig)
	wall.free()
	rig.can_teleport = false
	await teleport(rig)
	rig.can_teleport = true
	await give(left, "primary", Vector2(0, 1))
	check(rig.arc.has_target(), "no target")
	left.invalidate_pose("default")
	await give(left, "primary", Vector2.ZERO, 25)
	check_near(rig.global_position, Vector3.ZERO, 0.02)


func test_a_pause_calls_the_aim_off():
	var rig = await start()
	await give(left, "primary", Vector2(0, 1))
	tree.paused = true
	await give(left, "primary", Vector2.ZERO)
	tree.paused = false
	await ticks(25)
	check_near(rig.global_position, Vector3.ZERO, 0.02)


func test_a_door_that_shuts_during_the_fade_calls_the_teleport_off():
	var rig = await start()
	await give(left, "primary", Vector2(0, 1))
	var target = rig.arc.get_target()
	await give(left, "primary", Vector2.ZERO, 2)
	add(Props.box(target + Vector3.UP, Vector3(1, 2, 0.1)))
	await ticks(25)
	check_near(rig.global_position, Vector3.ZERO, 0.02)
	check_equal(darkness(rig), 0.0)


func test_it_lands_on_the_spot_of_a_moving_platform_that_was_picked():
	var rig = await start()
	var platform = Props.box(Vector3(-0.3, 0.1, -5), Vector3(2, 0.2, 2), AnimatableBody3D.new())
	platform.sync_to_physics = false
	add(platform)
	listen(tree.physics_frame, func(): platform.position.x += 0.1)
	await give(left, "primary", Vector2(0, 1))
	var spot = rig.arc.get_target() - platform.position
	await give(left, "primary", Vector2.ZERO, 25)
	check_near(rig.global_position - platform.position, spot, 0.25)


func test_a_snap_turn_is_about_the_head_and_comes_once_a_push():
	var rig = await start()
	add(Props.box(Vector3(1.5, 0.5, 0), Vector3(1, 1, 4)))
	await walk(Vector3(1, 0, 0.5))
	var eyes = rig.head.global_position
	var turns = []
	listen(rig.turned, turns.append)
	for x in [1.0, 0.6, 0.8, 0.4, 1.0]:
		await give(right, "primary", Vector2(x, 0), 10)
	check_equal(turns, [-30.0])
	check_near(looking(rig), Vector3.FORWARD.rotated(Vector3.UP, -PI / 6), 0.001)
	check_near(rig.head.global_position, eyes, 0.002)
	rig.snap_turn_degrees = 90
	for stick in [Vector2.ZERO, Vector2(0, 1), Vector2.ZERO, Vector2(-1, 0), Vector2.ZERO]:
		await give(right, "primary", stick)
	rig.snap_turn_degrees = 0
	await give(right, "primary", Vector2(1, 0))
	check_equal(turns, [-30.0, 90.0])
	check_near(looking(rig), Vector3.FORWARD.rotated(Vector3.UP, PI / 3), 0.001)


func test_either_grip_passes_what_is_held_to_the_other_hand():
	var rig = await start()
	var swaps = []
	listen(rig.hand_swapped, swaps.append)
	await squeeze(left)
	rig.held = Node3D.new()
	check_equal(rig.held.global_position, rig.right_hand.global_position)
	await squeeze(left)
	check_equal(
		[rig.held.global_position, rig.get_holding_hand()], [rig.left_hand.global_position, rig.left_hand]
	)
	await squeeze(left)
	left.set_input("grip_click", true)
	await give(right, "grip", 1.0, 20)
	check_equal(swaps, [rig.left_hand, rig.right_hand, rig.left_hand])
	pose(left, Vector3(-0.3, 1, -0.3), 1.0)
	check(rig.held.global_transform.is_equal_approx(rig.left_hand.global_transform), "it stays behind")


func test_nothing_is_passed_to_a_hand_that_is_not_tracked():
	var rig = await start()
	rig.held = Node3D.new()
	left.invalidate_pose("default")
	await squeeze(right)
	check_equal(rig.get_holding_hand(), rig.right_hand)


func test_the_dominant_hand_holds_and_turns_and_the_other_teleports():
	var rig = RIG.instantiate()
	rig.dominant_hand = LoamXRRig3D.Hand.LEFT
	rig.held = add(Node3D.new())
	await start(rig)
	check_equal(rig.held.global_position, rig.left_hand.global_position)
	check_equal(await teleport(rig, Vector2(1, 0), left), Vector3.INF)
	check_near(rig.rotation.y, -PI / 6, 0.001)
	check_near(await teleport(rig, Vector2(0, 1), right), rig.global_position, 0.015)
	rig.dominant_hand = LoamXRRig3D.Hand.RIGHT
	check_equal(rig.held.global_position, rig.right_hand.global_position)


func test_a_solid_thing_in_the_hand_neither_blocks_the_arc_nor_shoves_the_player_and_falls_when_let_go():
	var rig = await start()
	var crate = add(Props.box(Vector3(9, 1, 9), Vector3.ONE * 0.9, RigidBody3D.new()))
	await ticks(2)
	rig.held = crate
	await ticks(30)
	check_near(rig.global_position, Vector3.ZERO, 0.011)
	check_equal([crate.global_position, darkness(rig)], [rig.right_hand.global_position, 0.0])
	check_near(await teleport(rig), rig.global_position, 0.015)
	pose(right, Vector3(1.2, 1.3, 0))
	await ticks(2)
	rig.held = null
	await ticks(90)
	check_equal([crate.get_parent(), rig.held], [stage, null])
	check_near(crate.position - rig.position, Vector3(1.2, 0.45, 0), 0.05)
	rig.held = crate
	await ticks(2)
	crate.free()
	await ticks(2)
	check_equal(rig.held, null)
	check_logs("held cannot be", func(): rig.held = rig)


func test_fade_to_goes_anywhere_finite():
	var rig = await start()
	await walk(Vector3(1, 0, 0))
	rig.fade_to(Vector3(30, 0, 5), Vector3.BACK)
	await ticks(25)
	check_near(rig.head.global_position, Vector3(30, 1.6, 5), 0.015)
	check_near(looking(rig), Vector3.BACK, 0.001)
	check_logs("finite position", func(): rig.fade_to(Vector3.INF))


func test_the_body_and_a_teleport_follow_the_world_scale():
	use_world_scale(4.0)
	var rig = await start()
	await walk(Vector3(1, 0, 0))
	var target = await teleport(rig)
	await ticks(10)
	check_near(target, Vector3(0.9, 0, -5.35) * 4, 0.2)
	check_near(rig.head.global_position, target + EYES * 4, 0.05)
	check_near(Props.ray_down(rig, target.x, target.z).position.y, 7.2, 0.05, "the body's top")


func test_a_bare_node_under_a_script_of_the_users_works_and_so_does_a_copy():
	var source = "extends LoamXRRig3D\nfunc _init(): pass\nfunc _ready(): pass\nfunc _physics_process(_d): pass"
	var rig = await start(Props.script(source).new())
	check_near(await teleport(rig), rig.global_position, 0.015)
	check(rig.is_in_group("player"), "it is no player")
	var copy = rig.duplicate()
	rig.free()
	add(copy)
	await ticks(5)
	check_near(await teleport(copy), copy.global_position, 0.015)
	stage.remove_child(copy)
	add(copy)
	await ticks(5)
	check_near(await teleport(copy), copy.global_position, 0.015)


func test_a_load_puts_the_feet_back_though_the_player_has_walked():
	var rig = RIG.instantiate()
	rig.add_child(LoamPersistent.new())
	await start(rig)
	var target = await teleport(rig, Vector2(1, 0))
	var path = temporary_file(PackedByteArray())
	LoamSave.save_game(path)
	await walk(Vector3(1, 0, 1))
	await teleport(rig, Vector2(0, -1))
	check_equal(LoamSave.load_game(path), OK)
	await ticks(5)
	check_near(under_head(rig), target, 0.02)
	check_near(looking(rig), Vector3.RIGHT, 0.001)
