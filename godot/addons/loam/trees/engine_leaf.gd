@tool
extends LoamBTAction
## The base class of the behaviour tree leaves that work on another node.

## The node to use, by its path from this leaf. If empty, it is the actor.
@export_node_path var node: NodePath

var _last_fault := ""


func _target() -> Node:
	return get_node_or_null(node) if node else get_actor()


## A leaf runs again and again, so a fault is logged only when it changes.
func _fail(fault: String) -> int:
	if fault != _last_fault:
		push_error("%s: %s." % [get_path() if is_inside_tree() else NodePath(name), fault])
	_last_fault = fault
	return FAILURE
