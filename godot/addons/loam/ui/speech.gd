extends CanvasLayer
## The panel of a [LoamDialogueBubble3D]: one line and its numbered options, and the input that picks one.

signal chosen(index: int)

const _INTERACT := preload("interact.gd")
## In pixels: from the speaker's head to the panel, and from the panel to the screen's edge.
const TAIL := Vector2(30.0, 18.0)
const MARGIN := 12.0

var _marked := 0
var _is_in_reach := false
var _shown: Array = []
var _buttons: Array[Button] = []

@onready var _tail: Polygon2D = $Tail
@onready var _panel: PanelContainer = $Panel
@onready var _speaker: Label = $Panel/Rows/Speaker
@onready var _text: Label = $Panel/Rows/Text
@onready var _options: VBoxContainer = $Panel/Rows/Options


func _unhandled_input(event: InputEvent) -> void:
	if not (visible and _is_in_reach and _buttons):
		return
	var index := _pick(event)
	var step := _step(event)
	if step or index >= 0:
		get_viewport().set_input_as_handled()
		_marked = posmod(_marked + step, _buttons.size())
	if index >= 0:
		chosen.emit(index)


## Call it on every frame.
func show_line(dialogue: LoamDialogue, is_in_reach: bool, theme: Theme) -> void:
	var options := dialogue.get_options()
	var line := [dialogue.get_line_id(), dialogue.get_speaker(), dialogue.get_text(), options]
	if line != _shown:
		_shown = line
		_marked = 0
		_speaker.text = dialogue.get_speaker()
		_speaker.visible = not _speaker.text.is_empty()
		_text.text = dialogue.get_text()
		_list(options)
	if theme and theme != _panel.theme:
		_panel.theme = theme
	_is_in_reach = is_in_reach
	var is_captured := Input.mouse_mode == Input.MOUSE_MODE_CAPTURED
	for index in _buttons.size():
		_buttons[index].disabled = not is_in_reach
		_buttons[index].set_pressed_no_signal(is_in_reach and index == _marked)
		_buttons[index].mouse_filter = (
			Control.MOUSE_FILTER_IGNORE if is_captured else Control.MOUSE_FILTER_STOP
		)


## Places the panel beside a circle on the screen, and keeps all of it on the screen.
func point_at(centre: Vector2, radius: float) -> void:
	_panel.reset_size()
	var screen := get_viewport().get_visible_rect()
	var room := screen.grow(-MARGIN)
	var size := _panel.size
	var is_right := centre.x + radius + TAIL.x + size.x <= room.end.x
	var point := centre + Vector2(radius if is_right else -radius, 0.0)
	var corner := point + Vector2(TAIL.x if is_right else -TAIL.x - size.x, -size.y / 2.0)
	_panel.position = corner.min(room.end - size).max(room.position).round()
	var root := Vector2(
		_panel.position.x + (0.0 if is_right else size.x),
		clampf(point.y, _panel.position.y + TAIL.y * 1.5, _panel.position.y + size.y - TAIL.y * 1.5)
	)
	var half := Vector2(0.0, TAIL.y / 2.0)
	var style := _panel.get_theme_stylebox(&"panel") as StyleBoxFlat
	_tail.visible = style and screen.has_point(point) and (root.x > point.x) == is_right
	if _tail.visible:
		_tail.color = style.bg_color
		_tail.polygon = [root - half, root + half, root.lerp(point, 0.8)]


func _list(options: PackedStringArray) -> void:
	while _buttons.size() < options.size():
		var button := Button.new()
		button.theme_type_variation = &"Option"
		button.alignment = HORIZONTAL_ALIGNMENT_LEFT
		button.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
		button.custom_minimum_size = _text.custom_minimum_size
		button.focus_mode = Control.FOCUS_NONE
		button.toggle_mode = true
		button.pressed.connect(chosen.emit.bind(_buttons.size()))
		button.mouse_entered.connect(_mark.bind(_buttons.size()))
		_options.add_child(button)
		_buttons.append(button)
	for extra: Button in _buttons.slice(options.size()):
		extra.hide()
		extra.queue_free()
	_buttons.resize(options.size())
	for index in options.size():
		_buttons[index].text = "%d.  %s" % [index + 1, options[index]]


func _mark(index: int) -> void:
	_marked = index


## The option that an event chooses, or -1.
func _pick(event: InputEvent) -> int:
	var is_captured := Input.mouse_mode == Input.MOUSE_MODE_CAPTURED
	if _INTERACT.is_press(event) or (is_captured and _click_of(event) == MOUSE_BUTTON_LEFT):
		return _marked
	for first: int in [KEY_1, KEY_KP_1]:
		var index := _INTERACT.key_of(event) - first
		if index >= 0 and index < _buttons.size():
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
