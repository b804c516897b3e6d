extends SceneTree
## Writes a large save again and again, until it is killed or has done so for too long.

const Saves := preload("../support/saves.gd")


func _initialize():
	await process_frame
	var node = Saves.new().thing()
	root.add_child(node)
	node.value = "x".repeat(4000000)
	for turn in 200:
		LoamSave.save_game(OS.get_cmdline_user_args()[0])
	quit()
