@tool
extends Area3D
## Tells a door of the players who are near it.

const _PARTS := preload("parts.gd")
## How far it reaches on each side of the door, in metres.
const _REACH := 1.5
## A player may come by the key while standing here, so the door is told again this often.
const _REMIND_TICKS := 15

## It takes the body, and whether that has just come.
var _greet: Callable
var _group := &""
var _touching := PackedInt64Array()
var _shape := _PARTS.add_shape(self)


func _init(greet := Callable()) -> void:
	_greet = greet
	collision_layer = 0
	collision_mask = 0xFFFFFFFF
	monitorable = false


func _notification(what: int) -> void:
	if what == NOTIFICATION_POST_ENTER_TREE:
		_arm()
	elif what == NOTIFICATION_PREDELETE:
		LoamSimulation._forget(self)


## With no group it watches nobody.
func watch(group: StringName, door_size: Vector2) -> void:
	_group = group
	_PARTS.fit(_shape, _PARTS.standing(Vector3(door_size.x, door_size.y, 2.0 * _REACH)))
	if is_inside_tree():
		_arm()


func _arm() -> void:
	if not Engine.is_editor_hint():
		LoamSimulation._set_trigger(self, not _group.is_empty(), 0.0, _group)


func _loam_touched(bodies: PackedInt64Array) -> void:
	_touching = bodies
	LoamSimulation._set_ticking(self, not bodies.is_empty())


func _loam_entered(body: Node3D) -> void:
	_tell(body, true)


func _loam_tick(_delta: float) -> void:
	if Engine.get_physics_frames() % _REMIND_TICKS == 0:
		for id in _touching:
			_tell(instance_from_id(id) as Node3D, false)


func _tell(body: Node3D, is_new: bool) -> void:
	if body and not LoamHealth._is_dead(body):
		_greet.call(body, is_new)
