extends LoamRope3D
## While its action is held, it sticks to the loose thing or the hook in the middle of the view, and reels in.

const REACH := 24.0
const SHORTEST := 2.0
const SPEED := 2.5
## Reeling stalls at the rated load. The player's feet can hold the first, and the second lifts them.
const DRAG_LOAD := 70.0
const SWING_LOAD := 300.0

@export var head: Node3D


func _physics_process(_delta: float) -> void:
	if Input.is_action_just_pressed(&"tongue"):
		_shoot()
	elif not Input.is_action_pressed(&"tongue"):
		end_node = null
	if not end_node:
		reel(0.0, 40.0)
	visible = length > 0.1


func _shoot() -> void:
	var eye := head.global_position
	var ray := PhysicsRayQueryParameters3D.create(eye, eye - head.global_basis.z * REACH, 1)
	var hit := get_world_3d().direct_space_state.intersect_ray(ray)
	var target: Node3D = hit.get("collider")
	if target is RigidBody3D or target and target.is_in_group(&"hook"):
		var point: Vector3 = hit.position
		rated_load = DRAG_LOAD if target is RigidBody3D else SWING_LOAD
		tie(target, point)
		reel(minf(length, SHORTEST), SPEED)
