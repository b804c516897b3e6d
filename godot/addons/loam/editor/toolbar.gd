@tool
extends HBoxContainer
## The buttons above the viewport, for the tool of the selected node.

signal bake_pressed

const _TOOL := preload("tool.gd")
const _TERRAIN_TOOL := preload("terrain_tool.gd")
const _BRUSH_OPTIONS := preload("brush_options.gd")

var _tool: _TOOL
var _modes := HBoxContainer.new()
var _level := SpinBox.new()
var _bake: Button
var _brush_options: _BRUSH_OPTIONS


func _init() -> void:
	name = "LoamToolbar"
	hide()
	add_child(_modes)
	_level.prefix = "Floor"
	_level.tooltip_text = "The height to draw at, in metres."
	_level.step = 0.25
	_level.allow_lesser = true
	_level.custom_minimum_size.x = 110.0 * EditorInterface.get_editor_scale()
	_level.value_changed.connect(func(metres: float) -> void: _tool.level = metres)
	add_child(_level)
	_bake = _add_button(self, "Bake", "Add a copy made of ordinary nodes, and turn this one off.")
	_bake.pressed.connect(bake_pressed.emit)


func show_tool(tool: _TOOL) -> void:
	if _tool:
		_tool.mode_changed.disconnect(_show_mode)
	_tool = tool
	visible = tool != null
	for button in _modes.get_children():
		button.free()
	if _brush_options:
		_brush_options.free()
		_brush_options = null
	if not tool:
		return
	tool.mode_changed.connect(_show_mode)
	_bake.visible = tool is not _TERRAIN_TOOL
	if tool is _TERRAIN_TOOL:
		_brush_options = _BRUSH_OPTIONS.new(tool as _TERRAIN_TOOL)
		add_child(_brush_options)
	var hint := "" if _brush_options else "\nRight-click a handle to remove it."
	for mode in tool.modes:
		var button := _add_button(_modes, mode, tool.modes[mode] + hint)
		button.toggle_mode = true
		button.toggled.connect(func(is_on: bool) -> void: tool.mode = mode if is_on else "")
	_level.visible = tool.node is LoamDungeon3D
	_level.set_value_no_signal(tool.level)


func _show_mode() -> void:
	for button: Button in _modes.get_children():
		button.set_pressed_no_signal(button.text == _tool.mode)


func _add_button(parent: Node, text: String, tip: String) -> Button:
	var button := Button.new()
	button.text = text
	button.tooltip_text = tip
	button.theme_type_variation = &"FlatButton"
	button.focus_mode = Control.FOCUS_NONE
	parent.add_child(button)
	return button
