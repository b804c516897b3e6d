extends RefCounted
## The base of every test file. Each `test_` method runs on a new instance, with a reset clock and
## nothing kept from an earlier test.
##
## A test fails if a check does, if it makes no check, or if the engine logs an error or a warning
## that it did not expect.

const LogWatch := preload("log_watch.gd")

var tree: SceneTree
## The parent of whatever a test adds. It is freed afterwards.
var stage: Node3D
var log_watch: LogWatch
var failures := PackedStringArray()
var check_count := 0

var _cleanups: Array[Callable] = []


func check(holds, claim):
	check_count += 1
	if not holds:
		var frames = get_stack().filter(func(frame): return not frame.source.contains("/support/"))
		var place = "line %d: " % frames[0].line if frames else ""
		failures.append(place + claim)
	return holds


func check_equal(found, wanted, what = "value"):
	return check(found == wanted, "%s is %s, not %s" % [what, found, wanted])


## For numbers and vectors.
func check_near(found, wanted, tolerance, what = "value"):
	var gap = found - wanted
	var distance = absf(gap) if gap is float or gap is int else gap.length()
	return check(distance <= tolerance, "%s is %s, not within %s of %s" % [what, found, tolerance, wanted])


## Runs `action`, which must log one error or warning that holds `words`. Gives what it returned.
func check_logs(words, action):
	var result = []
	var logged = log_watch.provoke(func(): result.append(action.call()))
	check(logged.size() == 1 and words in logged[0], "logged %s, not one message with '%s'" % [logged, words])
	return result.pop_back()


func add(node, parent = stage):
	parent.add_child(node)
	return node


func made(object, settings):
	for property in settings:
		check(property in object, "%s has no %s" % [object.get_class(), property])
		object.set(property, settings[property])
	return object


## Returns once `count` whole physics ticks have run.
func ticks(count = 1):
	var end = Engine.get_physics_frames() + count
	while Engine.get_physics_frames() < end:
		await tree.process_frame


## Calls `action` at the start of each physics tick, for this many seconds.
func each_tick(seconds, action = func(): pass):
	for tick in roundi(seconds * Engine.physics_ticks_per_second):
		await tree.physics_frame
		action.call()


## Connects a handler until the test ends.
func listen(source: Signal, handler: Callable):
	source.connect(handler)
	afterwards(func(): source.disconnect(handler))


## Changes a project setting until the test ends.
func use_setting(name, value):
	var before = ProjectSettings.get_setting(name)
	ProjectSettings.set_setting(name, value)
	afterwards(func(): ProjectSettings.set_setting(name, before))


## Changes the quality tier until the test ends.
func use_quality(tier):
	var before = LoamQuality.get_tier()
	afterwards(func(): LoamQuality.set_tier(before))
	LoamQuality.set_tier(tier)


## A headless window is too small to click in.
func use_window(size = Vector2i(1280, 720)):
	var before = tree.root.size
	tree.root.size = size
	afterwards(func(): tree.root.size = before)


## The path of a file with these bytes, which lasts until the test ends.
func temporary_file(bytes, extension = "json"):
	var file = FileAccess.create_temp(FileAccess.WRITE, "loam", extension, true)
	file.store_buffer(bytes)
	file.close()
	var path = file.get_path()
	afterwards(func(): DirAccess.remove_absolute(path))
	return path


func afterwards(cleanup: Callable):
	_cleanups.append(cleanup)


func clean_up():
	while _cleanups:
		_cleanups.pop_back().call()
