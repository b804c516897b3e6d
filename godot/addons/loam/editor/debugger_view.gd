@tool
extends HSplitContainer
## What the debugger's tabs share: a list of the game's nodes of one class, and tables about the chosen one.

## Emitted often while the tab shows. `request` begins with the chosen node's instance id, or 0.
signal report_wanted(request: Array)

const _SECONDS := 0.1

var _list := ItemList.new()
var _listed: Array = []
var _chosen := 0
var _seconds := 0.0


func _init() -> void:
	_list.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	_list.size_flags_horizontal = SIZE_EXPAND_FILL
	_list.item_selected.connect(func(index: int) -> void: _chosen = _listed[index][0])
	add_child(_list)


func _process(delta: float) -> void:
	_seconds += delta
	if _seconds >= _SECONDS and is_visible_in_tree():
		_seconds = 0.0
		report_wanted.emit(_request())


func _request() -> Array:
	return [_chosen]


func _table(titles: Array[String]) -> Tree:
	var table := Tree.new()
	table.columns = titles.size()
	table.column_titles_visible = true
	table.hide_root = true
	table.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	table.size_flags_horizontal = SIZE_EXPAND_FILL
	table.create_item()
	for column in titles.size():
		table.set_column_title(column, titles[column])
	return table


## Each is an instance id and a path.
func _show_nodes(nodes: Array) -> void:
	if nodes == _listed:
		return
	var ids := nodes.map(func(node: Array) -> int: return node[0])
	_listed = nodes
	_chosen = _chosen if _chosen in ids or not ids else ids[0]
	_list.clear()
	for node: Array in nodes:
		_list.add_item(str(node[1]))
	if ids:
		_list.select(ids.find(_chosen))


## Rows are used again, so that the scroll stays where it is.
func _fill(table: Tree, rows: Array) -> Array[TreeItem]:
	var root := table.get_root()
	while root.get_child_count() > rows.size():
		root.get_child(-1).free()
	for index in rows.size():
		var item := root.get_child(index) if index < root.get_child_count() else root.create_child()
		for column in 2:
			item.set_text(column, str(rows[index][column]))
	return root.get_children()
