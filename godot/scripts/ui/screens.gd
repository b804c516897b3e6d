extends CanvasLayer
## A stack of screens, which are its children. The top one shows and has the focus.

var _stack: Array[Control] = []
## What had the focus under each.
var _focus: Array[Control] = []


func is_open() -> bool:
	return not _stack.is_empty()


func open(screen: Control) -> void:
	_focus.append(get_viewport().gui_get_focus_owner())
	if is_open():
		_stack[-1].hide()
	_stack.append(screen)
	screen.show()
	for control: Control in screen.find_children("", "Control", true, false):
		if control.focus_mode == Control.FOCUS_ALL and control.is_visible_in_tree():
			control.grab_focus()
			return


func back() -> void:
	var top: Control = _stack.pop_back()
	var focus: Control = _focus.pop_back()
	top.hide()
	if is_open():
		_stack[-1].show()
		if focus:
			focus.grab_focus()
