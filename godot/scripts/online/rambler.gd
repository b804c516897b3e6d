extends "../player.gd"
## The same controls as in solo play, seen from behind.

const BOOM := 4.5
const CLEARANCE := 0.3
const TURN_SPEED := 12.0

@onready var _figure: Node3D = $Figure


func _ready() -> void:
	camera.rotation = Vector3(-0.25, -1.7, 0.0)
	_figure.rotation.y = camera.rotation.y


func _physics_process(delta: float) -> void:
	super(delta)
	if desired_velocity:
		var heading := atan2(-desired_velocity.x, -desired_velocity.z)
		_figure.rotation.y = rotate_toward(_figure.rotation.y, heading, TURN_SPEED * delta)


func place_camera() -> void:
	super()
	var head := camera.global_position
	var ray := PhysicsRayQueryParameters3D.create(head, head + camera.basis.z * BOOM, 1, [get_rid()])
	var end: Vector3 = get_world_3d().direct_space_state.intersect_ray(ray).get("position", ray.to)
	camera.global_position = end.move_toward(head, CLEARANCE)
