extends SceneTree
## Runs one test of `tests/coop` beside the process that started it.

const Suite := preload("../support/suite.gd")


func _initialize():
	await process_frame
	var failures = await Suite.run(self, OS.get_cmdline_user_args()[0])
	for failure in failures.slice(0, 8):
		printerr("ERROR: in process %s: %s" % [OS.get_cmdline_user_args()[-1], failure])
	quit()
