@tool
@icon("../icons/LoamLaserGrid3D.svg")
class_name LoamLaserGrid3D
extends "trap.gd"
## A laser trap: three beams, at heights of 0.5, 1.1 and 1.7 m, that switch on and off with [LoamClock].
##
## The beams run along X. Their state depends only on the clock, so there is nothing to save, and grids with
## the same [member phase] stay in sync.

## Emitted when a character or a rigid body touches a beam that is on. It is emitted again if the body is
## still there when the beams next switch on. For a crowd's agents, it is emitted once with the crowd.
signal tripped(body: Node3D)

const _PARTS := preload("parts.gd")
const _BEAM_HEIGHTS: Array[float] = [0.5, 1.1, 1.7]
const _BEAM_THICKNESS := 0.025
const _POST := Vector3(0.1, 1.9, 0.14)
const _STEEL := Color(0.2, 0.21, 0.23)

## The length of the beams, in metres.
@export_range(0.25, 20.0, 0.05, "or_greater", "suffix:m") var width := 2.0:
	set(value):
		width = maxf(value, 0.25)
		_fit()
## How long the beams stay on, in seconds at the clock's normal speed.
@export_range(0.0, 30.0, 0.1, "or_greater", "suffix:s") var on_seconds := 2.2
## How long the beams stay off, in seconds. 0 keeps them on.
@export_range(0.0, 30.0, 0.1, "or_greater", "suffix:s") var off_seconds := 1.8
## How many seconds this grid's cycle runs ahead of a grid whose phase is 0.
@export_range(0.0, 30.0, 0.1, "or_less", "or_greater", "suffix:s") var phase := 0.0
## The damage dealt to a body or a crowd's agent that touches a beam. A body's goes through
## [method LoamHealth.deal_damage]. Use 0 for an alarm.
@export_range(0.0, 100.0, 0.5, "or_greater") var damage := 10.0
## The type of that damage, for [member LoamHealth.resistances].
@export var damage_type := &""

var _beams: Array[Node3D] = [_add_beam(), _add_beam(), _add_beam()]
var _shapes: Array[Node3D] = [_PARTS.add_shape(self), _PARTS.add_shape(self), _PARTS.add_shape(self)]
var _posts: Array[Node3D] = [_PARTS.add_mesh(self, _STEEL), _PARTS.add_mesh(self, _STEEL)]


## Returns true if the beams are on at the clock's current time.
func is_on() -> bool:
	return LoamClock.is_cycle_on(
		LoamClock.real_seconds(on_seconds), LoamClock.real_seconds(off_seconds), LoamClock.real_seconds(phase)
	)


func _add_beam() -> Node3D:
	return _PARTS.add_mesh(self, Color(1.0, 0.04, 0.02), 3.0)


func _fit() -> void:
	for index in _beams.size():
		var foot := Vector3.UP * (_BEAM_HEIGHTS[index] - _BEAM_THICKNESS / 2.0)
		var box := _PARTS.standing(Vector3(width, _BEAM_THICKNESS, _BEAM_THICKNESS), foot)
		_PARTS.fit(_beams[index], box)
		_PARTS.fit(_shapes[index], box)
	for side in _posts.size():
		_PARTS.fit(_posts[side], _PARTS.standing(_POST, Vector3.RIGHT * width * (side - 0.5)))


func _start() -> void:
	LoamSimulation._set_ticking(self, true)


func _loam_tick(_delta: float) -> void:
	var is_armed := is_on()
	for beam in _beams:
		beam.visible = is_armed
	LoamSimulation._set_trigger(self, is_armed, damage, "", damage_type)


func _loam_entered(body: Node3D) -> void:
	LoamNetwork._emit(self, "tripped", [body])
