extends "case.gd"
## Works the real editor's 3D viewport with mouse events, as a person would.

var scene
var node


## Opens an empty scene with `subject` selected in it, seen from above and to the south.
func open_with(subject):
	# A headless window is too small to tell one handle from another.
	tree.root.size = Vector2i(1600, 900)
	await ticks(10)
	EditorInterface.open_scene_from_path("res://tests/editor/empty.tscn")
	afterwards(EditorInterface.close_scene)
	EditorInterface.set_main_screen_editor("3D")
	scene = EditorInterface.get_edited_scene_root()
	subject.name = subject.get_class()
	node = add(subject, scene)
	node.owner = scene
	EditorInterface.edit_node(node)
	await ticks(5)
	for step in 9:
		await press(Vector3.ZERO, MOUSE_BUTTON_WHEEL_DOWN, true)
		await press(Vector3.ZERO, MOUSE_BUTTON_WHEEL_DOWN, false)
	await ticks(60)


func pixel_of(point):
	var viewport = EditorInterface.get_editor_viewport_3d()
	return viewport.get_parent().global_position + viewport.get_camera_3d().unproject_position(point)


func send(event, point):
	event.position = pixel_of(point)
	event.global_position = event.position
	tree.root.push_input(event)
	await ticks(2)


func move_to(point, buttons = 0):
	var event = InputEventMouseMotion.new()
	event.button_mask = buttons
	await send(event, point)


func press(point, button, is_down):
	var event = InputEventMouseButton.new()
	event.button_index = button
	event.pressed = is_down
	await send(event, point)


func click(point, button = MOUSE_BUTTON_LEFT):
	await move_to(point)
	await press(point, button, true)
	await press(point, button, false)


## Calls `before_release` while the button is still down.
func drag(from, to, before_release = func(): pass):
	await move_to(from)
	await press(from, MOUSE_BUTTON_LEFT, true)
	await move_to(from.lerp(to, 0.5), MOUSE_BUTTON_MASK_LEFT)
	await move_to(to, MOUSE_BUTTON_MASK_LEFT)
	before_release.call()
	await press(to, MOUSE_BUTTON_LEFT, false)


func push_button(text):
	var toolbar = EditorInterface.get_base_control().find_child("LoamToolbar", true, false)
	var button = toolbar.find_children("", "Button", true, false).filter(func(it): return it.text == text)[0]
	check(button.is_visible_in_tree(), text + " is hidden")
	if button.toggle_mode:
		button.button_pressed = not button.button_pressed
	else:
		button.pressed.emit()
	await ticks(2)


## Through the editor's own shortcut.
func undo(is_redo = false):
	var event = InputEventKey.new()
	event.keycode = KEY_Z
	event.command_or_control_autoremap = true
	event.shift_pressed = is_redo
	event.pressed = true
	tree.root.push_input(event)
	await ticks(3)
