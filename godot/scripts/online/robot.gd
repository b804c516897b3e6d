extends Node3D
## A pet, which leans into its travel.

const RADIANS_A_SPEED := 0.06
const PAINTS: Array[Color] = [Color(0.88, 0.9, 0.92), Color(0.85, 0.4, 0.2), Color(0.3, 0.6, 0.45)]

var chassis := 0
var velocity := Vector3.ZERO

@onready var _shell: MeshInstance3D = $Shell


func _ready() -> void:
	var paint: StandardMaterial3D = _shell.get_active_material(0).duplicate()
	paint.albedo_color = PAINTS[chassis % PAINTS.size()]
	_shell.material_override = paint


func _physics_process(delta: float) -> void:
	_shell.rotation.x = lerpf(_shell.rotation.x, -RADIANS_A_SPEED * velocity.length(), 8.0 * delta)
