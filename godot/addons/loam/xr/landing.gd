@tool
extends RefCounted
## The point where a teleport arc hits. It follows the body that was hit, which may move before the teleport.

const _PROBE := preload("probe.gd")
## A body that touches a stair or a stone is tried this far up too, in metres.
const LIFTS: Array[float] = [0.0, 0.1, 0.2, 0.3]
## What Godot's rounding of a height map needs, in metres.
const CLEARANCE := 0.01

var normal: Vector3

## The instance id of the body that `_point` is relative to, or 0.
var _surface := 0
var _point: Vector3


func _init(hit: Dictionary) -> void:
	normal = hit.normal
	_point = hit.position
	if hit.get("collider") is PhysicsBody3D:
		var body: PhysicsBody3D = hit.collider
		_surface = body.get_instance_id()
		_point = body.to_local(_point)


## Returns the point, or a non-finite vector if the body that was hit is gone.
func get_point() -> Vector3:
	if not _surface:
		return _point
	var body := instance_from_id(_surface) as Node3D
	return body.to_global(_point) if body and body.is_inside_tree() else Vector3.INF


## Returns a feet position from which this capsule settles here, or a non-finite vector if it does not fit.
func find_room(probe: _PROBE, body: CapsuleShape3D) -> Vector3:
	var point := get_point()
	if not point.is_finite() or normal.y <= 0.0:
		return Vector3.INF
	# A capsule rests on a slope with its tip in the air.
	var rest := body.radius * (1.0 / normal.y - 1.0)
	for lift in LIFTS:
		var feet := point + Vector3.UP * (rest + (lift + CLEARANCE) * XRServer.world_scale)
		if probe.is_free(body, feet + Vector3.UP * body.height / 2.0):
			return feet
	return Vector3.INF
