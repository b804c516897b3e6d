extends RefCounted
## The input for talking and picking up: the action `loam_interact` if the project defines it, and otherwise E
## or a gamepad's left face button. A touch screen's button sends the action either way.

const ACTION := &"loam_interact"


static func is_press(event: InputEvent) -> bool:
	if InputMap.has_action(ACTION):
		return event.is_action_pressed(ACTION)
	if event is InputEventAction:
		return event.is_pressed() and (event as InputEventAction).action == ACTION
	return key_of(event) == KEY_E or button_of(event) == JOY_BUTTON_X


## Returns the physical key that was pressed, whatever the keyboard layout.
static func key_of(event: InputEvent) -> Key:
	var key := event as InputEventKey
	if not key or not key.pressed or key.echo:
		return KEY_NONE
	return key.physical_keycode if key.physical_keycode else key.keycode


static func button_of(event: InputEvent) -> JoyButton:
	var button := event as InputEventJoypadButton
	return button.button_index if button and button.pressed else JOY_BUTTON_INVALID
