extends SceneTree
## Runs the tests in one folder, or those of them whose names hold FILTER.
##
##   godot --headless --path godot --fixed-fps 60 -s tests/run.gd -- engine [FILTER]

const Suite := preload("support/suite.gd")


func _initialize():
	await process_frame
	var arguments = OS.get_cmdline_user_args()
	var names = Suite.find("res://tests".path_join(arguments[0] if arguments else "engine"))
	if arguments.size() > 1:
		names = names.filter(func(name): return arguments[1] in name)
	var failed = 0
	for name in names:
		var failures = await Suite.run(self, name)
		# A script error inside the suite ends it with no list at all.
		var passed = failures is PackedStringArray and failures.is_empty()
		print("ok      " if passed else "FAILED  ", name.get_file())
		if not passed:
			failed += 1
			print("        ", "\n        ".join(failures.slice(0, 8)) if failures else "the runner broke")
	print("%d passed, %d failed" % [names.size() - failed, failed])
	quit(1 if failed > 0 or names.is_empty() else 0)
