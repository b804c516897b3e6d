extends Node3D
## A pet, which leans into its travel.

const RADIANS_A_SPEED := 0.06

var velocity := Vector3.ZERO

@onready var _shell: Node3D = $Shell


func _physics_process(delta: float) -> void:
	_shell.rotation.x = lerpf(_shell.rotation.x, -RADIANS_A_SPEED * velocity.length(), 8.0 * delta)
