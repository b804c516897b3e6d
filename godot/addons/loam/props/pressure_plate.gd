@tool
@icon("../icons/LoamPressurePlate3D.svg")
class_name LoamPressurePlate3D
extends "trap.gd"
## A plate on the floor that is down while a character or a rigid body is on it.
##
## Connect [signal pressed] to a [LoamDoor3D]'s [method LoamDoor3D.open], and [signal released] to its
## [method LoamDoor3D.close].

## Something has come onto the plate while it was clear.
signal pressed
## The last thing has left it.
signal released

const _PARTS := preload("parts.gd")
## In metres: how thick it is, and how far above the floor it feels a foot.
const _THICKNESS := 0.04
const _REACH := 0.1

## Its width along x and depth along z, in metres.
@export_custom(PROPERTY_HINT_RANGE, "0.1,10,0.05,or_greater,suffix:m") var size := Vector2.ONE:
	set(value):
		size = value.maxf(0.1)
		_fit()

var _plate := _PARTS.add_mesh(self, Color(0.75, 0.56, 0.16))
var _shape := _PARTS.add_shape(self)
var _is_pressed := false


## Whether anything was on it at the last tick.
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
