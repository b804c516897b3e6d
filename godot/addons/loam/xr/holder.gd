extends XRController3D
## Follows whichever hand holds things. What is held is its child, however it got here.

## The rigid bodies that it has frozen, by instance id.
var _frozen: Dictionary[int, bool] = {}


func _init() -> void:
	child_entered_tree.connect(_freeze)
	child_exiting_tree.connect(_thaw)


func get_held() -> Node3D:
	for child in get_children():
		if child is Node3D and not child.is_queued_for_deletion():
			return child
	return null


## What it held before goes under `ground`, and stays where it is.
func take(node: Node3D, ground: Node) -> void:
	var before := get_held()
	if node == before:
		return
	if node and (node == self or node.is_ancestor_of(self)):
		push_error("LoamXRRig3D.held cannot be %s, which the hand is a part of." % node.name)
		return
	if before:
		before.reparent(ground)
		before.reset_physics_interpolation()
	if not node:
		return
	if node.get_parent():
		node.reparent(self, false)
	else:
		add_child(node, true)
	node.transform = Transform3D(Basis.from_scale(node.scale), Vector3.ZERO)
	node.reset_physics_interpolation()


func _freeze(child: Node) -> void:
	var body := child as RigidBody3D
	if body and not body.freeze:
		body.freeze = true
		_frozen[body.get_instance_id()] = true


func _thaw(child: Node) -> void:
	if _frozen.erase(child.get_instance_id()):
		(child as RigidBody3D).freeze = false
