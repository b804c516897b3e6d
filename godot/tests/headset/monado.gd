extends "../support/case.gd"
## Under a real OpenXR runtime with a simulated headset. `scripts/xr-check` runs these.


func test_the_demos_head_and_hands_track():
	var level = add(load("res://scenes/vr.tscn").instantiate())
	var rig = level.get_node("Rig")
	var parts = {"head": rig.head, "left_hand": rig.left_hand, "right_hand": rig.right_hand}
	check_equal(
		[XRServer.primary_interface.get_name(), rig.has_headset(), tree.root.use_xr], [&"OpenXR", true, true]
	)
	print("Runtime: ", XRServer.primary_interface.get_system_info())
	await ticks(20)
	var before = rig.head.transform
	await ticks(20)
	check(not rig.head.transform.is_equal_approx(before), "the head stands still")
	for name in parts:
		var pose = XRServer.get_tracker(name).get_pose("default")
		if check(pose and pose.has_tracking_data, name + " is not tracked"):
			print("%s: %s" % [name, pose.transform.origin])
			check(
				parts[name].transform.is_equal_approx(pose.get_adjusted_transform()),
				name + " is not at its pose"
			)
	check(rig.left_hand.position.x < rig.right_hand.position.x, "the hands are not side by side")
	check_near(rig.held.global_position, rig.right_hand.global_position, 0.001, "the ship")
	check_near(
		(rig.head.global_position - rig.global_position).slide(Vector3.UP), Vector3.ZERO, 0.05, "the lean"
	)
