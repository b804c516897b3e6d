@icon("../icons/LoamTouchControls.svg")
class_name LoamTouchControls
extends CanvasLayer
## Controls for a touch screen: a stick on the left, a view to drag on the right, and buttons.
##
## They press input actions, so a script that reads those needs no change. They appear on a phone, or at the
## first touch, and go at a key or a gamepad's button. Your own controls get a touch first.

## Emitted while a finger drags the view, with how far it has moved as a share of the screen's height.
signal looked(distance: Vector2)

const _STICK := -1
const _VIEW := -2
## Sizes are shares of the screen's shorter side.
const _STICK_RADIUS := 0.13
const _BUTTON_RADIUS := 0.075
const _MENU_RADIUS := 0.05
## Where each button is, from the bottom right corner.
const _PLACES: Array[Vector2] = [
	Vector2(0.14, 0.26),
	Vector2(0.33, 0.26),
	Vector2(0.14, 0.45),
	Vector2(0.33, 0.45),
	Vector2(0.52, 0.26),
	Vector2(0.52, 0.45)
]
## The stick runs when it is pushed this many radii.
const _RUNNING := 1.4
## The device of the cancellations that it sends itself.
const _OWN_DEVICE := -77

## A game's next scene begins as its last one ended.
static var _is_touching := OS.has_feature("mobile") and DisplayServer.is_touchscreen_available()
static var _stick_origin := Vector2.ZERO
## The fingers that held the stick or the view before a pause or a change of scene. A drag takes it back.
static var _interrupted: Dictionary[int, int] = {}

## The stick presses this followed by move_left, move_right, move_forward and move_back, and by run when it is
## pushed beyond its ring. If it is empty, there is no stick and no view.
@export var action_prefix := "loam_"
## Up to six actions, each with the label of its button, for the right thumb.
@export var buttons: Dictionary[StringName, String] = {}
## The same, for smaller buttons along the top of the screen.
@export var menu_buttons: Dictionary[StringName, String] = {}

var _canvas := Control.new()
## What each finger holds: the stick, the view, or a button's index.
var _fingers: Dictionary[int, int] = {}
var _stick := Vector2.ZERO
var _pressed: Dictionary[StringName, float] = {}


## Returns true if the player's last input was a touch.
static func is_in_use() -> bool:
	return _is_touching


func _init() -> void:
	# Below dialogue and menus, which get a touch first.
	layer = 0
	_canvas.mouse_filter = Control.MOUSE_FILTER_IGNORE
	_canvas.set_anchors_preset(Control.PRESET_FULL_RECT)
	_canvas.visible = false
	_canvas.draw.connect(_draw_all)
	add_child(_canvas, false, INTERNAL_MODE_FRONT)


func _notification(what: int) -> void:
	if (
		what
		in [
			NOTIFICATION_PAUSED,
			NOTIFICATION_DISABLED,
			NOTIFICATION_EXIT_TREE,
			NOTIFICATION_APPLICATION_FOCUS_OUT
		]
	):
		for index in _fingers:
			if _fingers[index] < 0:
				_interrupted[index] = _fingers[index]
		_fingers.clear()
		_press_all()
		_canvas.hide()


func _process(_delta: float) -> void:
	_canvas.visible = _is_touching and not get_viewport().use_xr
	# A captured mouse could not tap anything.
	if _is_touching and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE


# A finger that has begun here is followed over any other control.
func _input(event: InputEvent) -> void:
	var touch := event as InputEventScreenTouch
	var drag := event as InputEventScreenDrag
	if event.device == _OWN_DEVICE:
		return
	if touch:
		_is_touching = true
		_interrupted.erase(touch.index)
		if not touch.pressed and _fingers.erase(touch.index):
			_press_all()
	elif drag:
		_follow(drag)
	elif _is_from_another_device(event):
		_is_touching = false


func _unhandled_input(event: InputEvent) -> void:
	var touch := event as InputEventScreenTouch
	var drag := event as InputEventScreenDrag
	if drag and drag.index in _interrupted and action_prefix and visible:
		_fingers[drag.index] = _interrupted[drag.index]
		_interrupted.erase(drag.index)
		_follow(drag)
	if not (touch and touch.pressed and visible):
		return
	var is_under := func(circle: Vector3) -> bool:
		return touch.position.distance_to(Vector2(circle.x, circle.y)) < 1.25 * circle.z
	var held := _circles().find_custom(is_under)
	if held < 0:
		held = _STICK if touch.position.x < 0.4 * _canvas.size.x else _VIEW
		if not action_prefix or held in _fingers.values():
			return
	if held == _STICK:
		_stick_origin = touch.position
		_stick = Vector2.ZERO
	_fingers[touch.index] = held
	get_viewport().set_input_as_handled()
	_press_all()
	_free_mouse(touch.index)


func _is_from_another_device(event: InputEvent) -> bool:
	if not event.is_pressed() or event.device == InputEvent.DEVICE_ID_EMULATION:
		return false
	# A phone's own keys, such as Back, are no keyboard.
	return (
		event is InputEventJoypadButton
		or (event is InputEventKey and not OS.has_feature("mobile"))
		or (event is InputEventMouseButton and not Input.emulate_touch_from_mouse)
	)


func _follow(drag: InputEventScreenDrag) -> void:
	if _fingers.get(drag.index) == _STICK:
		_stick = (drag.position - _stick_origin) / (_STICK_RADIUS * _unit())
		_press_all()
	elif _fingers.get(drag.index) == _VIEW:
		looked.emit(drag.relative / _canvas.size.y)


## Godot's buttons answer only to the first finger, which it makes the mouse. Cancelling that touch for the
## rest of the game lets the next finger press them.
func _free_mouse(index: int) -> void:
	var cancellation := InputEventScreenTouch.new()
	cancellation.device = _OWN_DEVICE
	cancellation.index = index
	cancellation.canceled = true
	Input.parse_input_event(cancellation)


func _unit() -> float:
	return minf(_canvas.size.x, _canvas.size.y)


## The part of the screen that no notch covers.
func _safe_area() -> Rect2:
	var whole := Rect2(Vector2.ZERO, _canvas.size)
	if not OS.has_feature("mobile"):
		return whole
	return whole.intersection(
		_canvas.get_screen_transform().affine_inverse() * Rect2(DisplayServer.get_display_safe_area())
	)


## The centre and the radius of each button, and then of each menu button.
func _circles() -> Array[Vector3]:
	var area := _safe_area()
	var all: Array[Vector3] = []
	for place: Vector2 in _PLACES.slice(0, buttons.size()):
		all.append(
			Vector3(area.end.x, area.end.y, 0.0) + Vector3(-place.x, -place.y, _BUTTON_RADIUS) * _unit()
		)
	for index in menu_buttons.size():
		var place := (
			Vector3((index - (menu_buttons.size() - 1) / 2.0) * 2.7, 1.4, 1.0) * _MENU_RADIUS * _unit()
		)
		all.append(Vector3(area.get_center().x, area.position.y, 0.0) + place)
	return all


func _press_all() -> void:
	var actions := buttons.keys().slice(0, _PLACES.size()) + menu_buttons.keys()
	var wanted: Dictionary[StringName, float] = {}
	for held: int in _fingers.values():
		if held >= 0 and held < actions.size():
			wanted[actions[held]] = 1.0
		elif held == _STICK:
			var way := _stick.limit_length()
			var parts := {
				"move_left": -way.x, "move_right": way.x, "move_forward": -way.y, "move_back": way.y
			}
			parts["run"] = float(_stick.length() > _RUNNING)
			for label: String in parts:
				if parts[label] > 0.0:
					wanted[StringName(action_prefix + label)] = parts[label]
	var before := _pressed
	_pressed = wanted
	for action: StringName in before.merged(wanted):
		if before.get(action) != wanted.get(action):
			var event := InputEventAction.new()
			event.action = action
			event.pressed = action in wanted
			event.strength = wanted.get(action, 0.0)
			Input.parse_input_event(event)
	_canvas.queue_redraw()


func _draw_all() -> void:
	if action_prefix:
		var radius := _STICK_RADIUS * _unit()
		var is_held := _STICK in _fingers.values()
		var rest := Vector2(_safe_area().position.x, _safe_area().end.y) + Vector2(1.7, -2.4) * radius
		var centre := _stick_origin if is_held else rest
		_draw_disc(centre, radius, false)
		_draw_disc(centre + _stick.limit_length(_RUNNING) * radius * float(is_held), 0.45 * radius, is_held)
	var labels := buttons.values().slice(0, _PLACES.size()) + menu_buttons.values()
	var circles := _circles()
	var font := _canvas.get_theme_default_font()
	for index in circles.size():
		var circle := circles[index]
		var text := atr(str(labels[index]))
		var size := maxi(int(0.45 * circle.z), 1)
		var corner := Vector2(
			circle.x - font.get_string_size(text, HORIZONTAL_ALIGNMENT_LEFT, -1, size).x / 2.0,
			circle.y + 0.35 * size
		)
		_draw_disc(Vector2(circle.x, circle.y), circle.z, index in _fingers.values())
		_canvas.draw_string(font, corner, text, HORIZONTAL_ALIGNMENT_LEFT, -1, size)


func _draw_disc(centre: Vector2, radius: float, is_held: bool) -> void:
	_canvas.draw_circle(
		centre, radius, Color(1.0, 1.0, 1.0, 0.45) if is_held else Color(0.08, 0.07, 0.09, 0.35)
	)
	_canvas.draw_circle(centre, radius, Color(1.0, 1.0, 1.0, 0.6), false, 2.0, true)
