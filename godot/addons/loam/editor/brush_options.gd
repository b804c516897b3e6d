@tool
extends HBoxContainer
## The part of the toolbar that sets the terrain brushes' size, strength and biome.

const _TERRAIN_TOOL := preload("terrain_tool.gd")
const _BIOMES: Array[String] = ["Meadow", "Forest", "Steppe", "Wetland", "Highland"]

var _tool: _TERRAIN_TOOL
var _biome := OptionButton.new()


func _init(tool: _TERRAIN_TOOL) -> void:
	_tool = tool
	_add_slider(&"radius", Vector3(1.0, 256.0, 0.5)).exp_edit = true
	_add_slider(&"strength", Vector3(0.01, 1.0, 0.01))
	for label in _BIOMES:
		_biome.add_item(label)
	_biome.select(tool.biome)
	_biome.item_selected.connect(func(index: int) -> void: tool.biome = index)
	add_child(_biome)
	tool.mode_changed.connect(_show_mode)
	_show_mode()


## `limits` holds the least value, the greatest and the step.
func _add_slider(property: StringName, limits: Vector3) -> EditorSpinSlider:
	var slider := EditorSpinSlider.new()
	slider.label = property.capitalize()
	slider.min_value = snappedf(limits.x, 0.01)
	slider.max_value = limits.y
	slider.step = snappedf(limits.z, 0.01)
	slider.value = _tool.get(property)
	slider.custom_minimum_size.x = 120.0 * EditorInterface.get_editor_scale()
	slider.value_changed.connect(func(value: float) -> void: _tool.set(property, value))
	add_child(slider)
	return slider


func _show_mode() -> void:
	_biome.visible = _tool.mode == "Paint"
