@tool
extends Area3D
## What traps share: which bodies are in them, counting each `LoamCharacter3D` that passed through
## between two ticks.

var _triggers: Array[AABB] = []
## Instance ids, since a body may be freed while it is in the trap.
var _touching: Array[int] = []


# Unlike `_ready` and `_physics_process`, this is not replaced by a script that extends the trap.
func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE:
		_fit()
		set_physics_process_internal(not Engine.is_editor_hint())
	elif what == NOTIFICATION_INTERNAL_PHYSICS_PROCESS:
		LoamSave._as_one(_tick)


## Sizes the parts, and lists `_triggers`.
func _fit() -> void:
	pass


func _tick() -> void:
	pass


## Brings `_touching` up to date, and gives those that were not in it.
func _sense(is_armed: bool) -> Array[int]:
	var bodies: Array[Node3D] = []
	if is_armed and monitoring:
		for body in get_overlapping_bodies():
			if body is RigidBody3D or (body is CharacterBody3D and body is not LoamCharacter3D):
				bodies.append(body)
		for trigger in _triggers:
			bodies.append_array(LoamCharacter3D._swept_through(self, trigger))
	var before := _touching
	_touching = []
	for body in bodies:
		if body.get_instance_id() not in _touching:
			_touching.append(body.get_instance_id())
	return _touching.filter(func(id: int) -> bool: return id not in before)
