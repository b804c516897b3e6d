extends RefCounted
## One player's input. It adds each action that the project's Input Map lacks, so define an action there to
## rebind it.

enum Devices { KEYBOARD_AND_ANY_GAMEPAD, KEYBOARD, GAMEPAD_1, GAMEPAD_2, GAMEPAD_3, GAMEPAD_4 }

const _PREFIXES: Array[String] = [
	"loam_", "loam_keys_", "loam_pad1_", "loam_pad2_", "loam_pad3_", "loam_pad4_"
]
const _KEYS: Dictionary[String, Array] = {
	"move_left": [KEY_A, KEY_LEFT],
	"move_right": [KEY_D, KEY_RIGHT],
	"move_forward": [KEY_W, KEY_UP],
	"move_back": [KEY_S, KEY_DOWN],
	"jump": [KEY_SPACE],
	"run": [KEY_SHIFT],
	"crouch": [KEY_C, KEY_CTRL],
}
## Each is an axis and a direction, or a button.
const _PAD: Dictionary[String, Vector2i] = {
	"move_left": Vector2i(JOY_AXIS_LEFT_X, -1),
	"move_right": Vector2i(JOY_AXIS_LEFT_X, 1),
	"move_forward": Vector2i(JOY_AXIS_LEFT_Y, -1),
	"move_back": Vector2i(JOY_AXIS_LEFT_Y, 1),
	"look_left": Vector2i(JOY_AXIS_RIGHT_X, -1),
	"look_right": Vector2i(JOY_AXIS_RIGHT_X, 1),
	"look_up": Vector2i(JOY_AXIS_RIGHT_Y, -1),
	"look_down": Vector2i(JOY_AXIS_RIGHT_Y, 1),
	"run": Vector2i(JOY_AXIS_TRIGGER_LEFT, 1),
	"jump": Vector2i(JOY_BUTTON_A, 0),
	"crouch": Vector2i(JOY_BUTTON_B, 0),
}

## Whether this player has the mouse.
var has_mouse: bool

var _prefix: String


# A project's own class of that name would take the place of the type Devices here.
func _init(devices: int) -> void:
	has_mouse = devices <= Devices.KEYBOARD
	_prefix = _PREFIXES[devices]
	for label in _PAD:
		if not InputMap.has_action(action(label)):
			InputMap.add_action(action(label), 0.2)
			for code: Key in _KEYS.get(label, []) if has_mouse else []:
				var key := InputEventKey.new()
				key.physical_keycode = code
				InputMap.action_add_event(action(label), key)
			if devices != Devices.KEYBOARD:
				InputMap.action_add_event(action(label), _pad_event(_PAD[label], maxi(devices - 2, -1)))


## Returns the full name of an action, such as `loam_jump` for "jump".
func action(label: String) -> StringName:
	return _prefix + label


func move() -> Vector2:
	return Input.get_vector(
		action("move_left"), action("move_right"), action("move_forward"), action("move_back")
	)


func look() -> Vector2:
	return Input.get_vector(action("look_left"), action("look_right"), action("look_up"), action("look_down"))


static func _pad_event(control: Vector2i, device: int) -> InputEvent:
	var button := InputEventJoypadButton.new()
	var stick := InputEventJoypadMotion.new()
	var event: InputEvent = button
	if control.y == 0:
		button.button_index = control.x as JoyButton
	else:
		stick.axis = control.x as JoyAxis
		stick.axis_value = control.y
		event = stick
	event.device = device
	return event
