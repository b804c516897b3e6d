extends "../support/saves.gd"
## Saves that cannot be written, and files that must not be loaded.

var node
var zone


func start():
	node = add(thing())
	zone = open_zone()
	spawn(zone, "spawned")
	node.value = 1234567
	save()
	node.value = "later"
	spawn(zone, "later")
	GameClock.total_seconds = 500


func check_refused(file, words, error = ERR_FILE_CORRUPT):
	check_equal(check_logs(words, func(): return LoamSave.load_game(file)), error, words)
	check(words in LoamSave.get_error_message(), LoamSave.get_error_message())
	check_equal([node.value, labels(zone).size(), GameClock.total_seconds], ["later", 4, 500.0], words)


func test_a_file_that_is_cut_off_corrupt_or_newer_is_refused_and_changes_nothing():
	start()
	var bytes = FileAccess.get_file_as_bytes(path)
	var text = bytes.get_string_from_utf8()
	for size in [0, 5, bytes.size() / 2, bytes.size() - 1]:
		check_refused(temporary_file(bytes.slice(0, size)), "cut off")
	check_refused(temporary_file(text.replace("1234567", "1234568").to_utf8_buffer()), "checksum")
	check_refused(temporary_file(PackedByteArray([0, 0, 0])), "not a save")
	check_refused("res://tests/fixtures/ferry.json", "not a save")
	check_refused(temporary_file("[".repeat(100000).to_utf8_buffer()), "not a save")
	check_refused(temporary_file('{"format":3}'.to_utf8_buffer()), "newer", ERR_FILE_UNRECOGNIZED)
	check_refused("user://no such save.json", "cannot read", ERR_FILE_NOT_FOUND)
	check_refused(forged('"time_scale":30.0', '"time_scale":-1'), "time_scale", ERR_INVALID_DATA)
	check_refused(forged("[3.0,0.0,0.0]", "[3e30,0.0,0.0]"), "out of range")
	var terrain = '"loose":{"x":{"terrain":{"seed":1,"generator_version":2}}'
	check_refused(forged('"loose":{', terrain), "generator 2", ERR_FILE_UNRECOGNIZED)


func test_a_save_cannot_build_an_object_or_spawn_an_unregistered_scene():
	start()
	for value in [
		'{"Object":"res://tests/run.gd"}', '{"Array":["Object",[]]}', '{"Callable":"quit"}', '{"Vector2":[1]}'
	]:
		check_refused(forged("1234567", value), "not plain data", ERR_INVALID_DATA)
	check_refused(forged('"scene":"crate"', '"scene":"%s"' % ZONE), "register_scene", ERR_INVALID_DATA)


func test_a_save_sets_only_what_is_listed_and_never_a_script():
	start()
	var script = node.get_script()
	restore(forged('["value",1234567]', '["script",null],["other",1],["value","Object(Node)"]'))
	check_equal([node.get_script(), node.other, node.value], [script, null, "Object(Node)"])
	node.get_node("Persistent").properties = ["script"]
	restore(forged('["value",1234567]', '["script",null]'))
	check_equal(node.get_script(), script)
	check_logs("never holds a script", func(): LoamSave.save_game(path))
	node.get_node("Persistent").properties = []


func test_what_is_not_plain_is_named_and_the_last_save_stands():
	start()
	var before = FileAccess.get_file_as_bytes(path)
	var circle = []
	circle.append(circle)
	var faults = {"Object": [{1: stage}], "Callable": start, "itself": circle}
	for words in faults:
		node.value = faults[words]
		check_equal(check_logs(words, func(): return LoamSave.save_game(path)), ERR_INVALID_DATA)
	circle.clear()
	node.get_node("Persistent").properties = ["valeu"]
	check_logs("'valeu'", func(): LoamSave.save_game(path))
	node.get_node("Persistent").properties = []
	check_equal(FileAccess.get_file_as_bytes(path), before)


func test_a_property_that_has_changed_its_type_is_warned_of():
	var typed = add(thing("typed", ["numbers"]))
	save()
	check_logs("another type", restore.bind(forged('{"Array":["int",[]]}', '"text"')))
	check_equal(typed.numbers, [])


func test_a_write_that_fails_leaves_the_last_save_whole():
	start()
	if OS.get_name() == "Linux":
		DirAccess.open("user://").create_link("/dev/full", path + ".tmp")
	else:
		DirAccess.make_dir_absolute(path + ".tmp")
		afterwards(func(): DirAccess.remove_absolute(path + ".tmp"))
	check_equal(check_logs("os error", func(): return LoamSave.save_game(path)), ERR_FILE_CANT_WRITE)
	restore()
	check_equal(node.value, 1234567)


func test_a_game_that_is_killed_while_it_writes_leaves_the_last_save_whole():
	node = add(thing())
	path = temporary_file(PackedByteArray())
	afterwards(func(): DirAccess.remove_absolute(path + ".tmp"))
	var project = ProjectSettings.globalize_path("res://")
	var program = [
		"--headless", "--quiet", "--path", project, "-s", "tests/programs/save_for_ever.gd", "--", path
	]
	var process = OS.create_process(OS.get_executable_path(), program)
	if not check(process > 0, "the game did not start"):
		return
	while (
		OS.is_process_running(process)
		and not (FileAccess.get_size(path) > 0 and FileAccess.file_exists(path + ".tmp"))
	):
		OS.delay_usec(50)
	OS.kill(process)
	restore()
	check_equal(node.value.length(), 4000000)


func test_a_missing_cooldown_and_a_scene_that_keeps_nothing_are_warned_of_but_a_freed_child_is_no_fault():
	node = thing("thing", ["value", "Child:visible"])
	var child = add(made(Node3D.new(), {"name": "Child"}), node)
	add(node).value = {"fire": LoamCooldown.new()}
	node.value.fire.start(9)
	child.free()
	save()
	node.value = {}
	check_logs("lacks a LoamCooldown", restore)
	check_logs(
		"no LoamPersistent", func(): LoamSave.register_scene(load("res://addons/loam/props/door.tscn"))
	)
