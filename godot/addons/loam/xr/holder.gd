extends XRController3D
## Follows the hand that holds objects. The held object is this node's newest child, however it was added,
## including by loading a save.

## The setting that would keep a body from following its parent, by class.
const STILLED := {"RigidBody3D": [&"freeze", true], "AnimatableBody3D": [&"sync_to_physics", false]}

## Released objects are moved to this node's parent.
var rig: Node
## Saved, so that what the player starts with is not handed out again after a load.
var has_started := false

## What it will take once that can be moved.
var _promised: Node3D
var _is_swapping := false
## The settings to put back, by the instance id of their body.
var _changed: Dictionary[int, Array] = {}


func _init() -> void:
	child_entered_tree.connect(_grip)
	child_exiting_tree.connect(_let_go)


func get_held() -> Node3D:
	var children := _things()
	return _promised if is_instance_valid(_promised) else children.pop_back()


## Holds the node that the scene assigns at the start. If saves track that node, they also record its release.
func start_with(node: Node3D) -> void:
	if node.find_children("", "LoamPersistent", false, false).is_empty():
		take(node)
		return
	var memory := LoamPersistent.new()
	memory.properties = ["has_started"]
	memory.restored.connect(_start.bind(get_path_to(node)))
	add_child(memory, false, INTERNAL_MODE_FRONT)


func take(node: Node3D) -> void:
	_promised = null
	if node and (node == self or node.is_ancestor_of(self)):
		push_error("LoamXRRig3D.held cannot be %s, because the hand is part of that node." % node.name)
	elif (
		not rig.get_parent().is_node_ready()
		or node and node.is_inside_tree() and not node.get_parent().is_node_ready()
	):
		# A node that is setting up its children can neither gain nor lose one.
		_promised = node
		_keep_promise.call_deferred()
	else:
		_swap_for(node)


func _start(path: NodePath) -> void:
	if not has_started:
		has_started = true
		# A new game first sends it home.
		(func() -> void: take(get_node_or_null(path) as Node3D)).call_deferred()


func _keep_promise() -> void:
	if is_instance_valid(_promised):
		_swap_for(_promised)
	_promised = null


func _swap_for(node: Node3D) -> void:
	_is_swapping = true
	if node and not node.get_parent():
		add_child(node, true)
	elif node and node.get_parent() != self:
		node.reparent(self, false)
	for thing in _things():
		if thing == node:
			thing.transform = Transform3D(Basis.from_scale(thing.scale), Vector3.ZERO)
		else:
			thing.reparent(rig.get_parent())
		thing.reset_physics_interpolation()
	_is_swapping = false


func _things() -> Array[Node3D]:
	var things: Array[Node3D] = []
	things.assign(
		get_children().filter(func(it: Node) -> bool: return it is Node3D and not it.is_queued_for_deletion())
	)
	return things


func _grip(child: Node) -> void:
	for type: String in STILLED:
		var setting: StringName = STILLED[type][0]
		if child.is_class(type):
			_changed[child.get_instance_id()] = [setting, child.get(setting)]
			child.set(setting, STILLED[type][1])
	if child is Node3D and not _is_swapping:
		_promised = null
		_adopt.call_deferred()


func _adopt() -> void:
	if is_inside_tree():
		_swap_for(get_held())


func _let_go(child: Node) -> void:
	if child.get_instance_id() in _changed:
		child.callv(&"set", _changed[child.get_instance_id()])
		_changed.erase(child.get_instance_id())
