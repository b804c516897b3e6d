@tool
extends EditorDebuggerPlugin
## Adds tabs to the editor's debugger, which show the running game's behaviour trees and entities.

const _ENTITY_VIEW := preload("entity_view.gd")
const _TREE_VIEW := preload("tree_view.gd")

## For each session, what shows each kind of message.
var _viewers: Dictionary[int, Dictionary] = {}


func _has_capture(capture: String) -> bool:
	return capture == "loam"


func _capture(message: String, data: Array, session_id: int) -> bool:
	var show: Callable = _viewers[session_id].get(message, Callable())
	if show:
		show.call(data)
	return show.is_valid()


func _setup_session(session_id: int) -> void:
	var session := get_session(session_id)
	var trees := _TREE_VIEW.new()
	var entities := _ENTITY_VIEW.new()
	var ask := func(data: Array, message: String) -> void:
		if session.is_active():
			session.send_message(message, data)
	trees.report_wanted.connect(ask.bind("loam:trees"))
	entities.report_wanted.connect(ask.bind("loam:entities"))
	session.stopped.connect(trees.show_report.bind([[], [], []]))
	session.stopped.connect(entities.show_report.bind([[], "", [], []]))
	session.add_session_tab(trees)
	session.add_session_tab(entities)
	_viewers[session_id] = {"loam:trees": trees.show_report, "loam:entities": entities.show_report}
