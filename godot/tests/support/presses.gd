extends RefCounted
## Input as a player gives it. It needs nothing else from the tests, so an exported game can load it.


static func send(event):
	Input.parse_input_event(event)
	Input.flush_buffered_events()


static func key(code, is_down):
	var event = InputEventKey.new()
	event.keycode = code
	event.physical_keycode = code
	event.pressed = is_down
	send(event)


static func tap(code):
	key(code, true)
	key(code, false)


static func tap_pad(button):
	for is_down in [true, false]:
		var event = InputEventJoypadButton.new()
		event.button_index = button
		event.pressed = is_down
		send(event)


static func tilt(axis, value):
	var event = InputEventJoypadMotion.new()
	event.axis = axis
	event.axis_value = value
	send(event)


static func click(control, button = MOUSE_BUTTON_LEFT):
	var motion = InputEventMouseMotion.new()
	motion.position = control.get_global_rect().get_center()
	control.get_viewport().push_input(motion, true)
	for is_down in [true, false]:
		var event = InputEventMouseButton.new()
		event.button_index = button
		event.position = motion.position
		event.pressed = is_down
		control.get_viewport().push_input(event, true)


## The text of every label and button that shows under a node.
static func texts(node):
	var found = []
	if (node is Label or node is Button) and node.is_visible_in_tree():
		found.append(node.text)
	for child in node.get_children(true):
		found += texts(child)
	return found


## The button that shows under a node, and whose text holds these words.
static func button(node, words):
	if node is Button and node.is_visible_in_tree() and words in node.text:
		return node
	for child in node.get_children(true):
		var found = button(child, words)
		if found:
			return found
	return null
