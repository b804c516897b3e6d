@tool
@icon("../icons/LoamDoor3D.svg")
class_name LoamDoor3D
extends StaticBody3D
## A roller door that blocks characters, projectiles and pathfinding while it is closed.
##
## The origin is at the bottom of the door, and its width runs along X. The default size fills a dungeon
## doorway 2 m wide.

## Emitted when the door starts to open. It no longer blocks anything.
signal opened
## Emitted when the door starts to close. It blocks again from this moment.
signal closed

const _PARTS := preload("parts.gd")
const _THICKNESS := 0.1
const _PAINT := Color(0.2, 0.33, 0.4)
## The roll is only for show, and takes this many seconds at the clock's normal speed.
const _ROLL_SECONDS := 0.25

## Whether the door is open. Set this property, or call [method open] and [method close].
@export var is_open := false:
	set(value):
		if is_open != value:
			is_open = value
			_move()
## If true, NPCs plan routes through the door while it is closed, and open it when they come to it.
@export var opens_for_npcs := false:
	set(value):
		opens_for_npcs = value
		_fit()
## The door's width and height, in metres.
@export_custom(PROPERTY_HINT_RANGE, "0.1,10,0.005,or_greater,suffix:m") var size := Vector2(2.0, 2.5):
	set(value):
		size = value.maxf(0.1)
		_fit()
## Replaces the default painted steel material.
@export var material: Material:
	set(value):
		material = value
		_leaf.material_override = value

var _leaf := _PARTS.add_mesh(self, _PAINT)
var _shape := _PARTS.add_shape(self)
## How much of it hangs down, from 0 to 1.
var _shown := 1.0


func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE:
		_fit()
	elif what == NOTIFICATION_PREDELETE:
		LoamSimulation._forget(self)


## Opens the door. Does nothing if it is already open.
func open() -> void:
	is_open = true


## Closes the door, and pushes aside any character in the way. Does nothing if it is already closed.
func close() -> void:
	is_open = false


func _loam_properties() -> PackedStringArray:
	return ["is_open"]


func _loam_tick(delta: float) -> void:
	var goal := 0.0 if is_open else 1.0
	_shown = move_toward(_shown, goal, delta * LoamClock.rate() / _ROLL_SECONDS)
	LoamSimulation._set_ticking(self, _shown != goal)
	_show_leaf()


func _move() -> void:
	# Shapes that the game has added, such as a frame, stay solid.
	LoamSimulation._set_door(self, is_open and get_shape_owners().size() == 1)
	if is_node_ready() and not Engine.is_editor_hint():
		# Godot refuses to change a shape while it is reporting contacts, which is when an area's
		# signal opens a door.
		if Engine.is_in_physics_frame():
			_shape.set_deferred(&"disabled", is_open)
		else:
			_shape.disabled = is_open
		LoamSimulation._set_ticking(self, true)
		(opened if is_open else closed).emit()
	else:
		_shape.disabled = is_open
		_shown = 0.0 if is_open else 1.0
		_show_leaf()


func _fit() -> void:
	var box := _PARTS.standing(Vector3(size.x, size.y, _THICKNESS))
	_PARTS.fit(_shape, box)
	_PARTS.fit(_leaf, box)
	LoamSimulation._set_door_opening(self, opens_for_npcs, size)
	_show_leaf()


func _show_leaf() -> void:
	_leaf.visible = _shown > 0.0
	_leaf.scale.y = maxf(_shown, 0.01)
	_leaf.position.y = size.y * (1.0 - _shown / 2.0)
