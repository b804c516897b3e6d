extends RefCounted
## The press that talks and takes: the input action `loam_interact` if the project has one, and otherwise E
## or a gamepad's left face button.

const ACTION := &"loam_interact"


static func is_press(event: InputEvent) -> bool:
	if InputMap.has_action(ACTION):
		return event.is_action_pressed(ACTION)
	return key_of(event) == KEY_E or button_of(event) == JOY_BUTTON_X


## Where the key that was pressed is on the keyboard, whatever the layout.
static func key_of(event: InputEvent) -> Key:
	var key := event as InputEventKey
	if not key or not key.pressed or key.echo:
		return KEY_NONE
	return key.physical_keycode if key.physical_keycode else key.keycode


static func button_of(event: InputEvent) -> JoyButton:
	var button := event as InputEventJoypadButton
	return button.button_index if button and button.pressed else JOY_BUTTON_INVALID
