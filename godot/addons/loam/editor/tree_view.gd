@tool
extends HSplitContainer
## The debugger's tab: the game's behaviour trees, the chosen one's nodes, and its blackboard.

## Emitted a few times a second while the tab shows, with the instance id of the chosen tree, or 0.
signal report_wanted(tree_id: int)

const _OVERLAY := preload("../ui/tree_overlay.gd")
const _SECONDS := 0.1

var _trees := ItemList.new()
var _nodes := _table(["Node", "Status"])
var _entries := _table(["Blackboard", "Value"])
var _listed: Array = []
var _chosen := 0
var _seconds := 0.0


func _init() -> void:
	name = "Behaviour Trees"
	_trees.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	_trees.size_flags_horizontal = SIZE_EXPAND_FILL
	_trees.item_selected.connect(func(index: int) -> void: _chosen = _listed[index][0])
	for part: Control in [_trees, _nodes, _entries]:
		add_child(part)


func _process(delta: float) -> void:
	_seconds += delta
	if _seconds >= _SECONDS and is_visible_in_tree():
		_seconds = 0.0
		report_wanted.emit(_chosen)


## `report` has the trees' ids and paths, the nodes' names, depths and statuses, and the entries.
func show_report(report: Array) -> void:
	var trees: Array = report[0]
	var nodes: Array = report[1]
	var entries: Array = report[2]
	if trees != _listed:
		_list(trees)
	var items := _fill(_nodes, nodes.map(_words_of))
	for index in nodes.size():
		for column in 2:
			items[index].set_custom_color(column, _OVERLAY._COLOURS[nodes[index][2]])
	_fill(_entries, entries)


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


func _list(trees: Array) -> void:
	var ids := trees.map(func(tree: Array) -> int: return tree[0])
	_listed = trees
	_chosen = _chosen if _chosen in ids or not ids else ids[0]
	_trees.clear()
	for tree: Array in trees:
		_trees.add_item(str(tree[1]))
	if ids:
		_trees.select(ids.find(_chosen))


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


func _words_of(node: Array) -> Array:
	var depth: int = node[1]
	return ["      ".repeat(depth) + node[0], _OVERLAY._WORDS[node[2]]]
