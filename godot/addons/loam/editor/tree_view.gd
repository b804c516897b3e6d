@tool
extends "debugger_view.gd"
## The debugger's tab for behaviour trees: the chosen one's nodes, and its blackboard.

const _OVERLAY := preload("../ui/tree_overlay.gd")

var _nodes := _table(["Node", "Status"])
var _entries := _table(["Blackboard", "Value"])


func _init() -> void:
	super()
	name = "Behaviour Trees"
	add_child(_nodes)
	add_child(_entries)


## `report` has the trees' ids and paths, the nodes' names, depths and statuses, and the entries.
func show_report(report: Array) -> void:
	var trees: Array = report[0]
	var nodes: Array = report[1]
	var entries: Array = report[2]
	_show_nodes(trees)
	var items := _fill(_nodes, nodes.map(_words_of))
	for index in nodes.size():
		for column in 2:
			items[index].set_custom_color(column, _OVERLAY._COLOURS[nodes[index][2]])
	_fill(_entries, entries)


func _words_of(node: Array) -> Array:
	var depth: int = node[1]
	return ["      ".repeat(depth) + node[0], _OVERLAY._WORDS[node[2]]]
