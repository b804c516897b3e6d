@tool
extends RefCounted
## Queries Godot's physics and Loam's crowds for obstacles. The player's own nodes are excluded.

var _is_own: Callable
var _sees_crowds: bool
var _node: Node3D
var _crowds: Array[LoamCrowd3D] = []
var _excluded: Array[RID] = []
var _ray := PhysicsRayQueryParameters3D.new()
var _overlap := PhysicsShapeQueryParameters3D.new()


## `is_own` takes a collider's node.
func _init(is_own: Callable, sees_crowds := true) -> void:
	_is_own = is_own
	_sees_crowds = sees_crowds
	# Or a hand that is in a wall would reach through it.
	_ray.hit_from_inside = true


## Call this on each tick before any query, because a held object may have been released.
func begin(node: Node3D, mask: int) -> void:
	_node = node
	_crowds = LoamCrowd3D._around(node, mask if _sees_crowds else 0)
	_ray.collision_mask = mask
	_overlap.collision_mask = mask
	_excluded.clear()
	_ray.exclude = _excluded
	_overlap.exclude = _excluded


## Returns the first raycast hit, in the format of `intersect_ray`. A crowd agent has only a position and a
## normal.
func cast(from: Vector3, to: Vector3) -> Dictionary:
	var space := LoamTerrain3D._space_along(_node, from, to, 0.0)
	if from == to or not space:
		return {}
	_ray.from = from
	_ray.to = to
	var hit := space.intersect_ray(_ray)
	while hit and _passes(hit):
		hit = space.intersect_ray(_ray)
	for crowd in _crowds:
		var end: Vector3 = hit.get("position", to)
		var agent := crowd.intersect_ray(from, end)
		hit = agent if agent else hit
	return hit


## Returns a hit between two points. It casts both ways, because a mesh collides from one side only.
func between(first: Vector3, second: Vector3) -> Dictionary:
	var hit := cast(first, second)
	return hit if hit else cast(second, first)


## Whether an upright capsule touches nothing.
func is_free(capsule: CapsuleShape3D, centre: Vector3) -> bool:
	var space := LoamTerrain3D._space_along(_node, centre, centre, capsule.radius)
	if not space:
		return false
	_overlap.shape = capsule
	_overlap.transform = Transform3D(Basis.IDENTITY, centre)
	var hits := space.intersect_shape(_overlap, 1)
	while hits and _passes(hits[0]):
		hits = space.intersect_shape(_overlap, 1)
	var feet := centre + Vector3.DOWN * capsule.height / 2.0
	for crowd in _crowds:
		if crowd.get_agents_in_radius(feet, capsule.radius + crowd.agent_radius):
			return false
	return hits.is_empty()


func _passes(hit: Dictionary) -> bool:
	var collider: Object = hit.collider
	if collider is not Node or not _is_own.call(collider):
		return false
	_excluded.append(hit.rid)
	_ray.exclude = _excluded
	_overlap.exclude = _excluded
	return true
