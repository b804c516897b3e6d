extends SceneTree
## Has one rig and then another, with no headset.


func _initialize():
	for turn in 2:
		var rig = load("res://addons/loam/xr/rig.tscn").instantiate()
		root.add_child(rig)
		await process_frame
		await process_frame
		rig.free()
	quit()
