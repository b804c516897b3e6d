extends "../support/trackers.gd"
## LoamXRRig3D with no headset.

const Presses := preload("../support/presses.gd")


func start_bare():
	add(Props.ground())
	var rig = add(RIG.instantiate())
	await ticks(5)
	return rig


func button(index, is_down):
	var event = InputEventMouseButton.new()
	event.button_index = index
	event.pressed = is_down
	Presses.send(event)


func test_it_says_once_that_there_is_no_headset():
	var run = Props.run_godot(["-s", "tests/programs/two_rigs.gd"])
	check_equal([run.code, run.output.count("no headset was found")], [0, 1], run.output)
	check("XR > OpenXR > Enabled" in run.output and "ERROR" not in run.output, run.output)


func test_the_mouse_aims_and_teleports_with_a_key_for_the_facing():
	var rig = await start_bare()
	check(not rig.has_headset(), "it has a headset")
	button(MOUSE_BUTTON_RIGHT, true)
	var motion = InputEventMouseMotion.new()
	motion.button_mask = MOUSE_BUTTON_MASK_RIGHT
	motion.screen_relative = Vector2(PI / 2 / 0.0025, 0)
	Presses.send(motion)
	Presses.key(KEY_D, true)
	await ticks(3)
	var target = rig.arc.get_target()
	check_near(target, Vector3(8.6, 0, -0.2), 0.2)
	button(MOUSE_BUTTON_RIGHT, false)
	Presses.key(KEY_D, false)
	await ticks(25)
	check_near(under_head(rig), target, 0.015)
	check_near(-rig.head.global_basis.z, Vector3.BACK, 0.001)


func test_keys_turn_move_the_hand_swap_and_pull_the_trigger_even_when_tapped_between_ticks():
	var rig = await start_bare()
	rig.held = Node3D.new()
	var before = rig.held.global_position
	Presses.key(KEY_W, true)
	await ticks(10)
	Presses.key(KEY_W, false)
	check_near(rig.held.global_position - before, Vector3(0, 0.2, 0), 0.03)
	var pressed = []
	listen(rig.left_hand.button_pressed, pressed.append)
	for key in [KEY_Z, KEY_Z, KEY_X, KEY_G]:
		Presses.tap(key)
		await ticks(3)
	button(MOUSE_BUTTON_LEFT, true)
	button(MOUSE_BUTTON_LEFT, false)
	await ticks(3)
	check_near(rig.rotation.y, PI / 6, 0.001)
	check_equal([rig.get_holding_hand(), pressed], [rig.left_hand, ["trigger_click"]])


func test_leaving_the_window_calls_the_aim_off():
	var rig = await start_bare()
	Presses.key(KEY_SPACE, true)
	await ticks(3)
	rig.propagate_notification(Node.NOTIFICATION_APPLICATION_FOCUS_OUT)
	await ticks(25)
	Presses.key(KEY_SPACE, false)
	check_near(rig.global_position, Vector3.ZERO, 0.02)


func test_it_gives_way_to_trackers_that_come_later_and_leaves_none_behind():
	var rig = await start_bare()
	rig.free()
	check_equal(XRServer.get_trackers(XRServer.TRACKER_ANY), {})
	rig = add(RIG.instantiate())
	await ticks(2)
	wear()
	await ticks(2)
	check(rig.has_headset(), "it has no headset")
	check_near(await teleport(rig), under_head(rig), 0.015)
	rig.free()
	check_equal(XRServer.get_tracker("head"), head)
