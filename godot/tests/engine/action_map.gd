extends "../support/case.gd"
## The OpenXR action map that the addon ships, and the rig's warning about a poorer one.

const Headset := preload("res://addons/loam/xr/headset.gd")


func test_each_common_controller_has_what_the_rig_reads():
	var map = load(Headset.ACTION_MAP)
	var names = ["valve/index_controller", "htc/vive_controller", "microsoft/motion_controller"]
	for name in names + ["oculus/touch_controller", "bytedance/pico4_controller"]:
		var bindings = map.find_interaction_profile("/interaction_profiles/" + name).bindings
		var actions = bindings.map(func(it): return it.action.resource_name)
		check(
			"primary" in actions and "aim_pose" in actions and ("grip" in actions or "grip_click" in actions),
			name
		)
	check_equal(Headset.missing_controllers(), PackedStringArray())


func test_the_rig_warns_of_a_map_without_some():
	var map = OpenXRActionMap.new()
	map.add_interaction_profile(
		made(
			OpenXRInteractionProfile.new(),
			{"interaction_profile_path": "/interaction_profiles/htc/vive_controller"}
		)
	)
	var path = temporary_file(PackedByteArray(), "tres")
	ResourceSaver.save(map, path)
	use_setting("xr/openxr/default_action_map", path)
	var rig = LoamXRRig3D.new()
	check("controllers: Index, Windows Mixed Reality." in rig._get_configuration_warnings()[-1], "no warning")
	rig.free()
