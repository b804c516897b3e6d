extends Logger
## Collects the errors and warnings that the engine and scripts log.

## Jolt says this, waits and carries on when the system keeps Godot's worker threads from running for a
## hundred ticks or so. Unthrottled ticks make that a few milliseconds, which any busy machine will do.
const STARVED_WORKERS := "Jolt Physics job system exceeded the maximum number of jobs"
## Compatibility says this, and compiles afresh, at the first shader whose cached copy another driver made.
const STALE_SHADER := "Failed to load cached shader, recompiling"

var messages := PackedStringArray()

var _mutex := Mutex.new()


func _log_error(_function, _file, _line, code, rationale, _notify, _type, _backtraces):
	if code.begins_with(STARVED_WORKERS) or code.begins_with(STALE_SHADER):
		return
	_mutex.lock()
	messages.append(rationale if rationale else code)
	_mutex.unlock()


## Runs `action` and takes what it logs. scripts/test overlooks output between the two marks.
func provoke(action: Callable):
	var first = _open()
	action.call()
	return _close(first)


## The same for an action that has to be awaited.
func provoke_during(action: Callable):
	var first = _open()
	await action.call()
	return _close(first)


func _open():
	printerr("<provoked>")
	return messages.size()


func _close(first):
	printerr("</provoked>")
	var provoked = messages.slice(first)
	messages.resize(first)
	return provoked
