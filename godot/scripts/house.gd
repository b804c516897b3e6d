extends "meadow.gd"
## A house of walls and floors, whose mat opens its door, and whose lasers throw the player back.

const THROW_SPEED := 9.0

@onready var _lasers: Node3D = $House/Lasers


func _throw_back(body: Node3D) -> void:
	var side := signf(_lasers.to_local(body.global_position).z)
	(body as LoamCharacter3D).knock_back(_lasers.global_basis.z * side * THROW_SPEED)
