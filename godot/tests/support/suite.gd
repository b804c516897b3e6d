extends RefCounted
## Finds tests and runs one, for both Loam's runner and gdUnit4. A test's name is `FILE:METHOD`.

const LogWatch := preload("log_watch.gd")
const Watchdog := preload("watchdog.gd")


## A file that does not load or has no test gets a name too, and fails.
static func find(folder):
	var names = []
	for file in DirAccess.get_files_at(folder):
		if file.get_extension() != "gd":
			continue
		var path = folder.path_join(file)
		var script = load(path)
		var methods = script.get_script_method_list().map(func(method): return method.name) if script else []
		methods = methods.filter(func(method): return method.begins_with("test_"))
		for method in methods if methods else [""]:
			names.append("%s:%s" % [path, method])
	return names


## Gives the failures.
static func run(tree: SceneTree, name: String):
	var parts = name.rsplit(":", true, 1)
	if parts[1].is_empty():
		return PackedStringArray(["the file does not load, or has no test"])
	var case = load(parts[0]).new()
	case.tree = tree
	case.stage = Node3D.new()
	case.log_watch = LogWatch.new()
	OS.add_logger(case.log_watch)
	tree.root.add_child(case.stage)
	await tree.process_frame
	if Engine.is_editor_hint():
		GameClock.reset()
	else:
		LoamSave.new_game()

	await case.call(parts[1])

	case.clean_up()
	case.stage.free()
	await tree.process_frame
	OS.remove_logger(case.log_watch)
	if case.check_count == 0:
		case.failures.append("it checked nothing")
	return case.failures + case.log_watch.messages


## Runs the folder, and the filter if any, that the command line names after `--`.
static func run_and_quit(tree: SceneTree):
	await tree.process_frame
	var arguments = OS.get_cmdline_user_args()
	var names = find("res://tests".path_join(arguments[0] if arguments else "engine"))
	if arguments.size() > 1:
		names = names.filter(func(name): return arguments[1] in name)
	var watchdog = Watchdog.new()
	watchdog.start(tree)
	var failed = watchdog.progress.y
	for index in range(watchdog.progress.x, names.size()):
		var name = names[index]
		watchdog.progress = Vector2i(index, failed)
		var failures = await run(tree, name)
		# A script error inside the suite ends it with no list at all.
		var passed = failures is PackedStringArray and failures.is_empty()
		print("ok      " if passed else "FAILED  ", name.get_file())
		if not passed:
			failed += 1
			print("        ", "\n        ".join(failures.slice(0, 8)) if failures else "the runner broke")
	watchdog.stop()
	print("%d passed, %d failed" % [names.size() - failed, failed])
	tree.quit(1 if failed > 0 or names.is_empty() else 0)
