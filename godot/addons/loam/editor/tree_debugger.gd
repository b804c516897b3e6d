@tool
extends EditorDebuggerPlugin
## Adds a tab to the editor's debugger, in which the running game's behaviour trees can be watched.

const _VIEW := preload("tree_view.gd")

var _views: Dictionary[int, _VIEW] = {}


func _has_capture(capture: String) -> bool:
	return capture == "loam"


func _capture(message: String, data: Array, session_id: int) -> bool:
	if message == "loam:trees":
		_views[session_id].show_report(data)
	return message == "loam:trees"


func _setup_session(session_id: int) -> void:
	var session := get_session(session_id)
	var view := _VIEW.new()
	var ask := func(tree_id: int) -> void:
		if session.is_active():
			session.send_message("loam:watch", [tree_id])
	view.report_wanted.connect(ask)
	session.stopped.connect(view.show_report.bind([[], [], []]))
	session.add_session_tab(view)
	_views[session_id] = view
