@tool
@icon("../icons/LoamBTOverlay.svg")
class_name LoamBTOverlay
extends PanelContainer
## A debug overlay that lists the nodes of a [LoamBehaviorTree], each with the status that it last returned.
##
## Add it as a child of the behaviour tree, or add it elsewhere and set [member tree]. Hide it to turn it off.

## By status.
const _WORDS: Array[String] = ["", "success", "failure", "running"]
const _COLOURS: Array[Color] = [
	Color(0.6, 0.62, 0.66), Color(0.45, 0.9, 0.5), Color(1.0, 0.47, 0.42), Color(1.0, 0.83, 0.3)
]
## How long a status lingers after its node's last turn, so that one tick's can be seen.
const _FADE_SECONDS := 0.6
const _INDENT := 16.0

## The behaviour tree to show. If empty, the overlay shows its parent.
@export var tree: LoamBehaviorTree:
	set(value):
		tree = value
		update_configuration_warnings()

var _nodes: Array[Node] = []
var _depths: Array[int] = []
var _statuses: Array[int] = []
var _glows: Array[float] = []
var _title := _label()
var _grid := _furnish()


# Unlike `_ready` and `_process`, this is not replaced by a script that extends the overlay.
func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE:
		set_process_internal(true)
	elif what == NOTIFICATION_INTERNAL_PROCESS and is_visible_in_tree():
		_refresh(get_process_delta_time())


func _get_configuration_warnings() -> PackedStringArray:
	return (
		[]
		if _shown()
		else [
			"This overlay has no behaviour tree to show. Set Tree, or make it a child of a LoamBehaviorTree."
		]
	)


func _shown() -> LoamBehaviorTree:
	return tree if is_instance_valid(tree) else get_parent() as LoamBehaviorTree


func _label() -> Label:
	var label := Label.new()
	label.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	label.add_theme_font_size_override(&"font_size", 14)
	return label


func _furnish() -> GridContainer:
	var margin := MarginContainer.new()
	var column := VBoxContainer.new()
	var grid := GridContainer.new()
	for side: String in ["left", "top", "right", "bottom"]:
		margin.add_theme_constant_override("margin_" + side, 8)
	grid.columns = 2
	grid.add_theme_constant_override(&"h_separation", 16)
	grid.add_theme_constant_override(&"v_separation", 0)
	column.add_child(_title)
	column.add_child(grid)
	margin.add_child(column)
	add_child(margin, false, INTERNAL_MODE_FRONT)
	for control: Control in [self, margin, column, grid]:
		control.mouse_filter = MOUSE_FILTER_IGNORE
	return grid


func _list(parent: Node, depth: int, nodes: Array[Node], depths: Array[int]) -> void:
	for child in parent.get_children(true):
		if child.get_class().begins_with("LoamBT"):
			nodes.append(child)
			depths.append(depth)
			_list(child, depth + 1, nodes, depths)


func _rebuild() -> void:
	for label in _grid.get_children():
		label.free()
	for depth in _depths:
		var indent := StyleBoxEmpty.new()
		indent.content_margin_left = depth * _INDENT
		var labels: Array[Label] = [_label(), _label()]
		labels[0].add_theme_stylebox_override(&"normal", indent)
		labels[1].custom_minimum_size.x = 60.0
		for label in labels:
			_grid.add_child(label)
	_statuses.resize(_nodes.size())
	_glows.resize(_nodes.size())
	_glows.fill(0.0)


func _refresh(delta: float) -> void:
	var shown := _shown()
	var nodes: Array[Node] = []
	var depths: Array[int] = []
	_title.text = "No tree"
	if shown:
		var actor := shown.get_parent() if shown.get_parent() else shown
		_title.text = String(actor.name) + (" (stopped)" if shown.is_stopped() else "")
		_list(shown, 0, nodes, depths)
	if nodes != _nodes or depths != _depths:
		_nodes = nodes
		_depths = depths
		_rebuild()
	for row in _nodes.size():
		_show_row(row, shown.get_status(_nodes[row]), delta)


func _show_row(row: int, status: int, delta: float) -> void:
	# What was running and has no status has been interrupted.
	var lingers := status == 0 and _statuses[row] != LoamBTNode.RUNNING
	_glows[row] = maxf(_glows[row] - delta / _FADE_SECONDS, 0.0) if lingers else 1.0
	_statuses[row] = _statuses[row] if lingers and _glows[row] > 0.0 else status
	for column in 2:
		var label: Label = _grid.get_child(2 * row + column)
		label.text = _WORDS[_statuses[row]] if column else String(_nodes[row].name)
		label.self_modulate = _COLOURS[0].lerp(_COLOURS[_statuses[row]], _glows[row])
