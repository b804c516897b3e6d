extends VBoxContainer
## The numbered options of a line of dialogue, and the input that picks one.

signal chosen(index: int)

const _INTERACT := preload("interact.gd")
const _NUMBER_KEYS := 9

var _marked := 0
var _is_enabled := false
var _buttons: Array[Button] = []


func _unhandled_input(event: InputEvent) -> void:
	if not (is_visible_in_tree() and _is_enabled and _buttons):
		return
	var index := _pick(event)
	var step := _step(event)
	if step or index >= 0:
		get_viewport().set_input_as_handled()
		_marked = posmod(_marked + step, _buttons.size())
	if index >= 0:
		chosen.emit(index)


## For a new line. Options wrap at `width`.
func list(options: PackedStringArray, width: float) -> void:
	_marked = 0
	while _buttons.size() < options.size():
		var button := Button.new()
		button.theme_type_variation = &"Option"
		button.alignment = HORIZONTAL_ALIGNMENT_LEFT
		button.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
		button.custom_minimum_size.x = width
		button.focus_mode = Control.FOCUS_NONE
		button.toggle_mode = true
		button.pressed.connect(chosen.emit.bind(_buttons.size()))
		button.mouse_entered.connect(_mark.bind(_buttons.size()))
		add_child(button)
		_buttons.append(button)
	for extra: Button in _buttons.slice(options.size()):
		extra.hide()
		extra.queue_free()
	_buttons.resize(options.size())
	for index in options.size():
		_buttons[index].text = "%d.  %s" % [index + 1, options[index]]


## Call it on every frame, with the panel that it is in.
func refresh(is_enabled: bool, panel: Control) -> void:
	_is_enabled = is_enabled
	# A finger must not reach the touch controls that the panel hides.
	panel.mouse_filter = MOUSE_FILTER_STOP if LoamTouchControls.is_in_use() else MOUSE_FILTER_IGNORE
	var is_captured := Input.mouse_mode == Input.MOUSE_MODE_CAPTURED
	for index in _buttons.size():
		_buttons[index].disabled = not is_enabled
		_buttons[index].set_pressed_no_signal(is_enabled and index == _marked)
		_buttons[index].mouse_filter = MOUSE_FILTER_IGNORE if is_captured else MOUSE_FILTER_STOP


func _mark(index: int) -> void:
	_marked = index


## The option that an event chooses, or -1.
func _pick(event: InputEvent) -> int:
	var is_captured := Input.mouse_mode == Input.MOUSE_MODE_CAPTURED
	if _INTERACT.is_press(event) or (is_captured and _click_of(event) == MOUSE_BUTTON_LEFT):
		return _marked
	for first: int in [KEY_1, KEY_KP_1]:
		var index := _INTERACT.key_of(event) - first
		if index >= 0 and index < mini(_buttons.size(), _NUMBER_KEYS):
			return index
	return -1


func _step(event: InputEvent) -> int:
	var button := _INTERACT.button_of(event)
	var down := button == JOY_BUTTON_DPAD_DOWN or _click_of(event) == MOUSE_BUTTON_WHEEL_DOWN
	var up := button == JOY_BUTTON_DPAD_UP or _click_of(event) == MOUSE_BUTTON_WHEEL_UP
	return int(down) - int(up)


func _click_of(event: InputEvent) -> MouseButton:
	var click := event as InputEventMouseButton
	return click.button_index if click and click.pressed else MOUSE_BUTTON_NONE
