@tool
extends "debugger_view.gd"
## The debugger's tab for entities: those of the chosen set that match a filter, and the chosen one's values.

var _filter := LineEdit.new()
var _summary := Label.new()
var _entities := _table(["Entity", "Components"])
var _values := _table(["Field or link", "Value"])
var _entity := 0


func _init() -> void:
	super()
	name = "Entities"
	_list.size_flags_stretch_ratio = 0.5
	_filter.placeholder_text = "Filter by components, such as: burning -wet"
	_filter.clear_button_enabled = true
	_summary.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	_entities.select_mode = Tree.SELECT_ROW
	_entities.size_flags_vertical = SIZE_EXPAND_FILL
	_entities.set_column_expand_ratio(1, 4)
	_entities.item_selected.connect(func() -> void: _entity = _entities.get_selected().get_text(0).to_int())
	var middle := VBoxContainer.new()
	middle.size_flags_horizontal = SIZE_EXPAND_FILL
	for part: Control in [_filter, _entities, _summary]:
		middle.add_child(part)
	add_child(middle)
	add_child(_values)


## `report` has the sets' ids and paths, a line about the chosen one, its entities, and one's values.
func show_report(report: Array) -> void:
	var sets: Array = report[0]
	var entities: Array = report[2]
	var values: Array = report[3]
	_show_nodes(sets)
	_summary.text = report[1]
	_entity = entities[0][0] if entities and not values else _entity
	var items := _fill(_entities, entities)
	var chosen := entities.find_custom(func(row: Array) -> bool: return row[0] == _entity)
	if chosen < 0:
		_entities.deselect_all()
	elif _entities.get_selected() != items[chosen]:
		items[chosen].select(0)
	_fill(_values, values)


func _request() -> Array:
	return [_chosen, _filter.text, _entity]
