@tool
@icon("../icons/LoamTeleportArc3D.svg")
class_name LoamTeleportArc3D
extends Node3D
## A VR teleport arc that is cast along -Z, finds a place for the player to stand, and draws a marker there.
##
## Add it under a controller, set [member head], and turn on [member aiming]. It does not move the player;
## [LoamXRRig3D] contains one and does. Its lengths are multiplied by [member XRServer.world_scale]. The arc
## ignores the player: its nearest [CharacterBody3D], [XROrigin3D] and [XRNode3D] ancestors, and all
## descendants of those, of [member head] and of the arc itself.

const _LANDING := preload("landing.gd")
const _LOOK := preload("arc_look.gd")
const _PROBE := preload("probe.gd")
## Steps are made longer if the range would take more than this many.
const _MAX_STEPS := 512
## What a slope's measure may be off by, in degrees.
const _SLOPE_ROUNDING := 0.01

## The player's camera. The arc has no target while anything lies between this node and the arc's start.
@export var head: Node3D:
	set(value):
		head = value
		update_configuration_warnings()
## If true, the arc is drawn and looks for a target on each physics tick. It is always drawn in the editor.
@export var aiming := false:
	set(value):
		aiming = value
		if not aiming:
			_forget()

@export_group("Throw")
## The arc's initial speed. The defaults reach 11 m on level ground, or a ledge 5 m above the hand.
@export_range(0.1, 30.0, 0.1, "or_greater", "suffix:m/s") var launch_speed := 10.0:
	set(value):
		launch_speed = _checked("launch_speed", value, launch_speed, 0.1, 1000.0)
## The downward acceleration that bends the arc. 0 makes it a straight pointer.
@export_range(0.0, 30.0, 0.1, "or_greater", "suffix:m/s²") var gravity := 9.8:
	set(value):
		gravity = _checked("gravity", value, gravity, 0.0, 1000.0)
## The maximum length of each raycast along the arc, which is also the gap between its dots.
@export_range(0.01, 2.0, 0.01, "or_greater", "suffix:m") var step_length := 0.25:
	set(value):
		step_length = _checked("step_length", value, step_length, 0.01, 1000.0)
## The maximum length, measured along the arc.
@export_range(0.1, 60.0, 0.1, "or_greater", "suffix:m") var max_range := 20.0:
	set(value):
		max_range = _checked("max_range", value, max_range, 0.1, 1000.0)

@export_group("Target")
## The physics layers that stop the arc, and that the player's capsule must not overlap at the target.
@export_flags_3d_physics var collision_mask := 0xFFFFFFFF
## The physics layers that the player can teleport onto.
@export_flags_3d_physics var landing_mask := 0xFFFFFFFF
## The steepest slope that the player can teleport onto.
@export_range(0.0, 80.0, 0.5, "suffix:°") var max_slope_degrees := 20.0:
	set(value):
		max_slope_degrees = _checked("max_slope_degrees", value, max_slope_degrees, 0.0, 80.0)
## The height of the capsule that must fit at the target.
@export_range(0.1, 3.0, 0.01, "or_greater", "suffix:m") var body_height := 1.8:
	set(value):
		body_height = _checked("body_height", value, body_height, 0.1, 100.0)
## The radius of that capsule, up to half of [member body_height].
@export_range(0.05, 1.0, 0.01, "or_greater", "suffix:m") var body_radius := 0.4:
	set(value):
		body_radius = _checked("body_radius", value, body_radius, 0.05, 100.0)

## The global direction of the arrow on the marker. A zero vector hides the arrow.
var facing := Vector3.ZERO

## What a rig adds: the layers that its body does not fall through, and the height of a head that is above its
## body.
var _solid_mask := 0xFFFFFFFF
var _head_room := 0.0
var _exceptions: Dictionary[int, bool] = {}
var _points := PackedVector3Array()
var _target: _LANDING
var _body := CapsuleShape3D.new()
var _probe := _PROBE.new(_is_own)
var _look := _LOOK.new(self, _MAX_STEPS + 2)


func _notification(what: int) -> void:
	match what:
		NOTIFICATION_ENTER_TREE:
			set_physics_process_internal(true)
		NOTIFICATION_EXIT_TREE, NOTIFICATION_PAUSED:
			_forget()
		NOTIFICATION_INTERNAL_PHYSICS_PROCESS when aiming or Engine.is_editor_hint():
			_aim()


func _get_configuration_warnings() -> PackedStringArray:
	return (
		[]
		if head
		else ["Set Head to the player's camera. Without it, a hand can aim from the far side of a wall."]
	)


## Returns true if the arc found a valid target on the last physics tick.
func has_target() -> bool:
	return get_target().is_finite()


## Returns the target's global position on the ground, or [constant Vector3.INF] if there is no target.
func get_target() -> Vector3:
	return _target.get_point() if _target else Vector3.INF


## Makes the arc ignore a node and its descendants, such as a held object that is elsewhere in the tree.
func add_exception(node: Node) -> void:
	_exceptions[node.get_instance_id()] = true


## Undoes [method add_exception].
func remove_exception(node: Node) -> void:
	_exceptions.erase(node.get_instance_id())


func _aim() -> void:
	if not global_transform.is_finite() or global_basis.z.is_zero_approx():
		_forget()
		return
	_probe.begin(self, 0 if Engine.is_editor_hint() else collision_mask)
	_points = [global_position]
	_target = null
	var hit := {}
	if is_instance_valid(head) and head.is_inside_tree():
		hit = _probe.between(head.global_position, global_position)
	if hit:
		_look.draw(_points, false)
		return
	hit = _throw()
	var landing := _LANDING.new(hit) if hit else null
	if landing and _is_floor(hit) and _find_room(landing).is_finite():
		_target = landing
	_look.draw(_points, _target != null or Engine.is_editor_hint())
	if landing:
		_look.mark(landing.get_point(), landing.normal, facing, body_radius)


## Adds to the points, which lie exactly on the parabola, and gives what ended it.
func _throw() -> Dictionary:
	var size := XRServer.world_scale
	var step := maxf(step_length, max_range / _MAX_STEPS) * size
	var left := max_range * size
	var pull := gravity * size
	var velocity := -global_basis.z.normalized() * launch_speed * size
	var from := global_position
	while left > 0.001 * size and _points.size() <= _MAX_STEPS + 1:
		# The time that the step would take straight down. It stays finite at the top of a vertical throw.
		var length := minf(step, left)
		var speed := velocity.length()
		var seconds := 2.0 * length / (speed + sqrt(speed * speed + 2.0 * pull * length))
		var way := (velocity + Vector3.DOWN * pull * seconds / 2.0) * seconds
		var hit := _probe.cast(from, from + way)
		from = hit.get("position", from + way)
		_points.append(from)
		if hit:
			return hit
		left -= way.length()
		velocity.y -= pull * seconds
	return {}


func _is_floor(hit: Dictionary) -> bool:
	var normal: Vector3 = hit.normal
	var collider: Object = hit.get("collider")
	var body: RID = hit.get("rid", RID())
	return (
		body.is_valid()
		and collider is not CharacterBody3D
		and PhysicsServer3D.body_get_collision_layer(body) & landing_mask & _solid_mask != 0
		and normal.y >= cos(deg_to_rad(max_slope_degrees + _SLOPE_ROUNDING))
	)


func _find_room(landing: _LANDING) -> Vector3:
	_size_body(_body, _head_room)
	_probe.begin(self, collision_mask)
	return landing.find_room(_probe, _body)


func _size_body(capsule: CapsuleShape3D, least_height := 0.0) -> void:
	var height := maxf(body_height * XRServer.world_scale, least_height)
	var radius := minf(body_radius * XRServer.world_scale, height / 2.0)
	if not Vector2(capsule.height, capsule.radius).is_equal_approx(Vector2(height, radius)):
		capsule.radius = radius
		capsule.height = height


func _is_own(collider: Node) -> bool:
	var owners: Array[Node] = [self, head if is_instance_valid(head) else null]
	for type: String in ["CharacterBody3D", "XROrigin3D", "XRNode3D"]:
		var above := get_parent()
		while above and not above.is_class(type):
			above = above.get_parent()
		owners.append(above)
	while collider and collider not in owners and collider.get_instance_id() not in _exceptions:
		collider = collider.get_parent()
	return collider != null


func _forget() -> void:
	_target = null
	_points = []
	_look.draw(_points, false)


func _checked(setting: String, value: float, before: float, least: float, most: float) -> float:
	# A scene keeps 32 bits, so its 0.1 is not quite this script's.
	if value >= least * 0.9999 and value <= most:
		return value
	push_error("LoamTeleportArc3D.%s must be from %s to %s, not %s." % [setting, least, most, value])
	return before
