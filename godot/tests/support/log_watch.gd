extends Logger
## Collects the errors and warnings that the engine and scripts log.

var messages := PackedStringArray()

var _mutex := Mutex.new()


func _log_error(_function, _file, _line, code, rationale, _notify, _type, _backtraces):
	_mutex.lock()
	messages.append(rationale if rationale else code)
	_mutex.unlock()


## Runs `action` and takes what it logs. scripts/test overlooks output between the two marks.
func provoke(action: Callable):
	var first = messages.size()
	printerr("<provoked>")
	action.call()
	printerr("</provoked>")
	var provoked = messages.slice(first)
	messages.resize(first)
	return provoked
