extends Node3D
## A crowd that goes round walls and round itself, with nothing baked. Give it a `scene` to animate it.

const _COUNT := 1500

@onready var _agents: LoamCrowd3D = $Agents
@onready var _camera: Camera3D = $Camera


func _ready() -> void:
	for index in _COUNT:
		_agents.add_agent(Vector3(-30.0, 0.0, 0.0) + _place_of(index))
	_send_to(Vector3(30.0, 0.0, 0.0))


func _unhandled_input(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	if click and click.pressed and click.button_index == MOUSE_BUTTON_LEFT:
		var point: Variant = Plane.PLANE_XZ.intersects_ray(
			_camera.position, _camera.project_ray_normal(click.position)
		)
		if point != null:
			var goal: Vector3 = point
			_send_to(goal.limit_length(150.0))


func _send_to(goal: Vector3) -> void:
	var ids := _agents.get_agent_ids()
	for index in ids.size():
		_agents.set_agent_goal(ids[index], goal + _place_of(index))


## As the seeds of a sunflower lie.
func _place_of(index: int) -> Vector3:
	return Vector3.RIGHT.rotated(Vector3.UP, index * 2.4) * 0.68 * sqrt(index)
