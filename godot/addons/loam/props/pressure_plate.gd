@tool
@icon("../icons/LoamPressurePlate3D.svg")
class_name LoamPressurePlate3D
extends "trap.gd"
## A floor switch that is pressed while a character or a rigid body is on it.
##
## To control a [LoamDoor3D], connect [signal pressed] to [method LoamDoor3D.open] and [signal released] to
## [method LoamDoor3D.close].

## Emitted when a body moves onto the empty plate.
signal pressed
## Emitted when the last body leaves the plate.
signal released

const _PARTS := preload("parts.gd")
## In metres: how thick it is, and how far above the floor it feels a foot.
const _THICKNESS := 0.04
const _REACH := 0.1

## The plate's width along X and depth along Z, in metres.
@export_custom(PROPERTY_HINT_RANGE, "0.1,10,0.05,or_greater,suffix:m") var size := Vector2.ONE:
	set(value):
		size = value.maxf(0.1)
		_fit()

var _plate := _PARTS.add_mesh(self, Color(0.75, 0.56, 0.16))
var _shape := _PARTS.add_shape(self)
var _is_pressed := false


## Returns true if a body was on the plate on the last physics tick.
func is_pressed() -> bool:
	return _is_pressed


func _fit() -> void:
	_PARTS.fit(_shape, _PARTS.standing(Vector3(size.x, _REACH, size.y)))
	_PARTS.fit(_plate, _PARTS.standing(Vector3(size.x, _THICKNESS, size.y)))


func _loam_touched(bodies: PackedInt64Array) -> void:
	if _is_pressed == bodies.is_empty():
		_is_pressed = not _is_pressed
		_plate.position.y = _THICKNESS * (-0.3 if _is_pressed else 0.5)
		(pressed if _is_pressed else released).emit()
