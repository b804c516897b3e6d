@tool
extends HBoxContainer
## The part of the toolbar that sets the terrain brushes' size and strength, and what they paint.

const _TERRAIN_TOOL := preload("terrain_tool.gd")

var _tool: _TERRAIN_TOOL
var _paint := OptionButton.new()


func _init(tool: _TERRAIN_TOOL) -> void:
	_tool = tool
	_add_slider(&"radius", Vector3(1.0, 256.0, 0.5)).exp_edit = true
	_add_slider(&"strength", Vector3(0.01, 1.0, 0.01))
	_paint.item_selected.connect(func(index: int) -> void: tool.set(tool.mode.to_lower(), index))
	_paint.mouse_entered.connect(_show_mode)
	add_child(_paint)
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


## The list is made again whenever it may be read, since biomes and layers can be edited at any time.
func _show_mode() -> void:
	_paint.visible = _tool.mode in ["Biome", "Layer"] and is_instance_valid(_tool.node)
	if not _paint.visible:
		return
	var terrain := _tool.node as LoamTerrain3D
	var labels := terrain.get_biome_names() if _tool.mode == "Biome" else _layer_names(terrain)
	_paint.clear()
	_paint.disabled = labels.is_empty()
	for label in labels if labels else PackedStringArray(["Add to Layers first"]):
		_paint.add_item(label)
	var chosen: int = _tool.get(_tool.mode.to_lower())
	_paint.select(mini(chosen, _paint.item_count - 1))
	_tool.set(_tool.mode.to_lower(), _paint.selected)


func _layer_names(terrain: LoamTerrain3D) -> PackedStringArray:
	var labels := PackedStringArray()
	for number in terrain.get_layer_count():
		var layer := terrain.get_layer(number)
		labels.append(layer.resource_name if layer and layer.resource_name else "Layer %d" % number)
	return labels
