extends RefCounted
## Ends the process when its frames stop, and notes where a new one can go on from.
##
## With physics on a thread of its own, Godot can deadlock in any call to the physics server:
## https://github.com/godotengine/godot/issues/120941. `scripts/lib/resume-on-deadlock` names the file.

const POLL_MSEC := 100

## The index of the test that is running, and how many have failed.
var progress := Vector2i.ZERO

var _path := OS.get_environment("LOAM_RESUME_FILE")
var _thread := Thread.new()
var _is_stopped := false


func start(tree: SceneTree):
	if _path.is_empty():
		return
	var noted = FileAccess.get_file_as_string(_path)
	progress = str_to_var(noted) if noted else Vector2i.ZERO
	# The race needs the physics thread to be still busy as the tick begins.
	tree.physics_frame.connect(OS.delay_usec.bind(1))
	_thread.start(_watch.bind(int(OS.get_environment("LOAM_DEADLOCK_SECONDS")) * 1000))


func stop():
	_is_stopped = true
	if _thread.is_started():
		_thread.wait_to_finish()


func _watch(limit):
	var frame = -1
	var since = 0
	while not _is_stopped:
		OS.delay_msec(POLL_MSEC)
		if frame != Engine.get_process_frames():
			frame = Engine.get_process_frames()
			since = Time.get_ticks_msec()
		elif Time.get_ticks_msec() - since > limit:
			var file = FileAccess.open(_path, FileAccess.WRITE)
			file.store_string(var_to_str(progress))
			file.close()
			OS.kill(OS.get_process_id())
