extends Node
## Room-scale movement: keeps the rig's body under the head as the player walks, and keeps the play area
## still.
##
## The body uses its character controller, so it climbs steps and stops at walls and ledges. The head can then
## lean a little farther.

const _PROBE := preload("probe.gd")
## How far the head may get from the body before the play area is held back, in metres.
const LEASH := 0.8
## How fast the body catches up, in metres a second.
const SPEED := 4.0
## A head or a body that goes this many metres in a tick did not walk there.
const JUMP := 0.5
## It does not follow the head over a drop of more than this many metres.
const LEDGE := 0.6

var _body: LoamCharacter3D
var _origin: Node3D
var _head: Node3D
var _probe: _PROBE
var _was_tracked := false
var _last_head := Vector3.INF
var _last_feet := Vector3.INF
var _exceptions: Array[RID] = []


func _init(body: LoamCharacter3D, origin: Node3D, head: Node3D, is_own: Callable) -> void:
	_probe = _PROBE.new(is_own, false)
	_body = body
	_origin = origin
	_head = head
	# After every script that may set `desired_velocity`, and just before Loam moves the body.
	process_physics_priority = (1 << 31) - 2
	# A character reads its exceptions only once it has some or has been touched, which is a shove too late.
	body.add_collision_exception_with(body)


## Returns the horizontal direction of a head or a hand. If it points up or down, its up axis is used instead.
static func heading(basis: Basis) -> Vector3:
	var ahead := -basis.z.normalized()
	if absf(ahead.y) > 0.98:
		ahead = -basis.y * signf(ahead.y)
	return ahead.slide(Vector3.UP).normalized()


## Puts the head over the body. With `is_aligned`, it also looks along the body's -Z.
func centre(is_aligned: bool) -> void:
	if is_aligned:
		_origin.rotation.y = heading(_head.basis).signed_angle_to(Vector3.FORWARD, Vector3.UP)
	_origin.position = -(_origin.basis * _head.position).slide(Vector3.UP)
	_body.reset_physics_interpolation()


## Turns the world about the head, wherever that is leaning.
func turn(radians: float) -> void:
	var eyes := _head.global_position
	_body.global_rotate(Vector3.UP, radians)
	_origin.global_position += eyes - _head.global_position
	_body.reset_physics_interpolation()


func _physics_process(delta: float) -> void:
	var size := XRServer.world_scale
	var tracker := XRServer.get_tracker(&"head") as XRPositionalTracker
	var pose := tracker.get_pose(&"default") if tracker else null
	if pose and not _was_tracked:
		# The camera has the scene's transform until the pose next changes.
		_head.transform = pose.get_adjusted_transform()
	var leap := maxf(_head.position.distance_to(_last_head), _body.global_position.distance_to(_last_feet))
	if not _was_tracked or leap > JUMP * size:
		centre(not _was_tracked)
	_was_tracked = _was_tracked or (pose and pose.has_tracking_data)
	_last_head = _head.position
	_ignore_what_is_carried()
	var rate := LoamClock.rate() if _body.follow_clock else 1.0
	var stride := _gap().limit_length(SPEED * size * delta * rate)
	if stride.length() < 0.002 * size or _is_over_a_ledge():
		stride = Vector3.ZERO
	var wanted := _body.desired_velocity
	if stride:
		_body.desired_velocity += stride / (delta * rate)
	_settle.call_deferred(wanted, stride, delta, rate)


## Once the body has moved. The play area goes with all of that but its stride towards the head.
func _settle(wanted: Vector3, stride: Vector3, delta: float, rate: float) -> void:
	if stride:
		_body.desired_velocity = wanted
	if not is_inside_tree():
		return
	# Sliding along any wall leaves a stride within the ball that has it for a diameter. The rest is a knock.
	var moved := (_body.velocity - wanted * rate).slide(Vector3.UP) * delta
	_origin.global_position -= stride / 2.0 + (moved - stride / 2.0).limit_length(stride.length() / 2.0)
	var gap := _gap()
	_origin.global_position -= gap - gap.limit_length(LEASH * XRServer.world_scale)
	_last_feet = _body.global_position


func _is_over_a_ledge() -> bool:
	var spot := _body.global_position + _gap()
	var reach := Vector3.UP * LEDGE * XRServer.world_scale
	_probe.begin(_body, _body.collision_mask)
	return _body.is_grounded() and _probe.cast(spot + reach, spot - reach).is_empty()


func _gap() -> Vector3:
	return (_head.global_position - _body.global_position).slide(Vector3.UP)


func _ignore_what_is_carried() -> void:
	var carried: Array[RID] = []
	for body: PhysicsBody3D in _origin.find_children("", "PhysicsBody3D", true, false):
		carried.append(body.get_rid())
	if carried != _exceptions:
		for rid in _exceptions:
			PhysicsServer3D.body_remove_collision_exception(_body.get_rid(), rid)
		for rid in carried:
			PhysicsServer3D.body_add_collision_exception(_body.get_rid(), rid)
		_exceptions = carried
