@tool
@icon("../icons/LoamXRRig3D.svg")
class_name LoamXRRig3D
extends LoamCharacter3D
## A VR player character with a head, two hands, teleporting, snap turning and a held object.
##
## Instantiate [code]res://addons/loam/xr/rig.tscn[/code] where the player's feet start. The dominant hand's
## stick turns, the other stick teleports, and either grip moves the held object to the other hand. Without a
## headset, the mouse and keyboard control the rig.

## Emitted when the player is teleported, at the darkest moment of the fade.
signal teleported
## Emitted after a snap turn. [param degrees] is positive for a left turn.
signal turned(degrees: float)
## Emitted when the held object moves to [param hand].
signal hand_swapped(hand: XRController3D)

enum Hand { LEFT, RIGHT }

const _DESK := preload("desk.gd")
const _HEADSET := preload("headset.gd")
const _HOLDER := preload("holder.gd")
const _LANDING := preload("landing.gd")
const _PUSH := preload("push.gd")
const _ROOM := preload("room.gd")
const _VIEW_FADE := preload("view_fade.gd")
const _SCENE := "res://addons/loam/xr/rig.tscn"
## A body that goes this many metres in a tick has been moved by something else.
const _OVERTAKEN := 1.0

## The hand that turns the player and takes the [member held] object. The other hand teleports.
@export var dominant_hand := Hand.RIGHT:
	set(value):
		dominant_hand = value
		if _room:
			_assign_hands()
## The object in the player's hand. Setting it reparents the node to the hand, and moves the previous object
## to the rig's parent. A rigid body is frozen while it is held.
@export var held: Node3D:
	set(value):
		if _room:
			_holder.take(value)
		else:
			held = value
	get:
		return _holder.get_held() if _room else held
## If true, the player can teleport with the stick. [method fade_to] works either way.
@export var can_teleport := true
## The angle of one snap turn. 0 turns snap turning off.
@export_range(0.0, 180.0, 0.5, "suffix:°") var snap_turn_degrees := 30.0
## The duration of a teleport's fade to black and back. 0 teleports instantly.
@export_range(0.0, 1.0, 0.01, "or_greater", "suffix:s") var fade_seconds := 0.2

## The camera. This and the rig's other parts are available from [code]_ready[/code] onwards.
var head: XRCamera3D
## The left controller.
var left_hand: XRController3D
## The right controller.
var right_hand: XRController3D
## The teleport arc. Its [member LoamTeleportArc3D.body_height] and radius also set the size of the rig's
## body.
var arc: LoamTeleportArc3D

var _pointer: XRController3D
var _holder: _HOLDER
var _shape: CollisionShape3D
var _room: _ROOM
var _view_fade: _VIEW_FADE
var _desk: _DESK
var _aim := _PUSH.new()
var _snap := _PUSH.new()
var _grips: Array[_PUSH] = [_PUSH.new(), _PUSH.new()]
## Where the stick last pointed while it was well over. It swings about as it springs back.
var _stick := Vector2.ZERO
## What happens when the view is dark.
var _arrival := Callable()
var _last_position := Vector3.ZERO


func _notification(what: int) -> void:
	if Engine.is_editor_hint():
		return
	match what:
		NOTIFICATION_POST_ENTER_TREE:
			if not _room:
				_assemble()
			_HEADSET.start(get_viewport())
			set_physics_process_internal(true)
		NOTIFICATION_PAUSED when _room:
			arc.aiming = false
		NOTIFICATION_APPLICATION_FOCUS_OUT when _room and not has_headset():
			arc.aiming = false
		NOTIFICATION_INTERNAL_PHYSICS_PROCESS:
			_fit()
			_read_aim()
			_read_snap()
			_read_grips()
			_fade(get_physics_process_delta_time())


func _get_configuration_warnings() -> PackedStringArray:
	var warnings := PackedStringArray()
	if not has_node(^"Origin"):
		warnings.append(
			"This rig creates its child nodes at run time. To see and edit them, instantiate %s." % _SCENE
		)
	if not _HEADSET.is_set_up():
		warnings.append("This rig will not find a headset. " + _HEADSET.SETTINGS)
	var missing := ", ".join(_HEADSET.missing_controllers())
	if missing:
		var advice := "Set XR > OpenXR > Default Action Map to %s." % _HEADSET.ACTION_MAP
		warnings.append("The action map has no bindings for these controllers: %s. %s" % [missing, advice])
	return warnings


## Teleports the player with a fade, without checking the destination. [param feet] is a global position. The
## head turns to look along [param facing], unless that is zero.
func fade_to(feet: Vector3, facing := Vector3.ZERO) -> void:
	if feet.is_finite() and facing.is_finite():
		_arrival = _arrive.bind(feet, facing)
		_last_position = global_position if is_inside_tree() else position
	else:
		push_error("LoamXRRig3D.fade_to needs a finite position and facing, not %s and %s." % [feet, facing])


## Returns the controller that holds, or would hold, the [member held] object.
func get_holding_hand() -> XRController3D:
	return left_hand if _holder and _holder.tracker == &"left_hand" else right_hand


## Returns true if a headset is in use, or false while the mouse and keyboard control the rig.
func has_headset() -> bool:
	return not _DESK.is_needed()


func _assemble() -> void:
	if not has_node(^"Origin"):
		_borrow_parts()
	var origin: XROrigin3D = $Origin
	head = $Origin/Head
	left_hand = $Origin/LeftHand
	right_hand = $Origin/RightHand
	arc = $Origin/Pointer/Arc
	_pointer = $Origin/Pointer
	_holder = $Origin/Holder
	_holder.rig = self
	_shape = $Shape
	_shape.shape = CapsuleShape3D.new()
	_fit()
	var first := held if is_instance_valid(held) else null
	_desk = _DESK.new()
	_view_fade = _VIEW_FADE.new(self, _shape.shape as CapsuleShape3D, arc._is_own)
	_room = _ROOM.new(self, origin, head, arc._is_own)
	_assign_hands()
	add_child(_desk, false, INTERNAL_MODE_FRONT)
	add_child(_room, false, INTERNAL_MODE_FRONT)
	head.add_child(_view_fade, false, INTERNAL_MODE_FRONT)
	if first:
		_holder.start_with(first)


## For a rig from the Create Node dialog.
func _borrow_parts() -> void:
	var whole: LoamCharacter3D = (load(_SCENE) as PackedScene).instantiate()
	for part in whole.find_children("*"):
		part.owner = null
	for part in whole.get_children():
		part.reparent(self, false)
	follow_clock = whole.follow_clock
	whole.get_groups().map(add_to_group)
	whole.free()


func _assign_hands() -> void:
	var is_left := dominant_hand == Hand.LEFT
	arc.aiming = false
	_holder.tracker = &"left_hand" if is_left else &"right_hand"
	_pointer.tracker = &"right_hand" if is_left else &"left_hand"
	_desk.holding = _holder.tracker
	_desk.turning = _holder.tracker
	_desk.teleporting = _pointer.tracker


## To the arc's body and the world's scale.
func _fit() -> void:
	var capsule := _shape.shape as CapsuleShape3D
	arc._size_body(capsule)
	arc._solid_mask = collision_mask
	arc._head_room = head.position.y + _VIEW_FADE.HEAD_RADIUS * XRServer.world_scale
	if not is_equal_approx(_shape.position.y, capsule.height / 2.0):
		_shape.position.y = capsule.height / 2.0
	for hand: XRController3D in [left_hand, right_hand]:
		var look: Node3D = hand.get_node_or_null(^"Look")
		if look:
			look.scale = Vector3.ONE * XRServer.world_scale


func _read_aim() -> void:
	var stick := _pointer.get_vector2(&"primary")
	var has_begun := _aim.begins(stick.length())
	if stick.length() > _PUSH.PUSHED:
		_stick = stick
	# A controller that is lost reads as a stick that is let go.
	var may_aim := (
		can_teleport and _pointer.get_has_tracking_data() and not _view_fade.is_walled and not _arrival
	)
	if may_aim and arc.aiming and not _aim.is_down and arc.has_target():
		_arrival = _land.bind(arc._target, arc.facing)
	arc.aiming = may_aim and _aim.is_down and (has_begun or arc.aiming)
	if arc.aiming:
		arc.facing = _ROOM.heading(arc.global_basis).rotated(Vector3.UP, -atan2(_stick.x, _stick.y))


func _read_snap() -> void:
	var stick := (left_hand if dominant_hand == Hand.LEFT else right_hand).get_vector2(&"primary")
	if _snap.begins(absf(stick.x), stick.length()) and snap_turn_degrees > 0.0:
		var degrees := -signf(stick.x) * snap_turn_degrees
		_room.turn(deg_to_rad(degrees))
		turned.emit(degrees)


func _read_grips() -> void:
	var left := _grips[0].begins(maxf(left_hand.get_float(&"grip"), left_hand.get_float(&"grip_click")))
	var right := _grips[1].begins(maxf(right_hand.get_float(&"grip"), right_hand.get_float(&"grip_click")))
	var other := right_hand if get_holding_hand() == left_hand else left_hand
	if (left or right) and held and other.get_has_tracking_data():
		_holder.tracker = other.tracker
		_desk.holding = other.tracker
		hand_swapped.emit(other)


func _fade(delta: float) -> void:
	# A load or a respawn has overtaken it.
	if global_position.distance_to(_last_position) > _OVERTAKEN * XRServer.world_scale:
		_arrival = Callable()
	_last_position = global_position
	if _arrival and (_view_fade.fade >= 1.0 or not fade_seconds > 0.0):
		var arrival := _arrival
		_arrival = Callable()
		arrival.call()
	elif _arrival or _view_fade.fade > 0.0:
		var pace := 2.0 * delta / fade_seconds if fade_seconds > 0.0 else 1.0
		_view_fade.fade = move_toward(_view_fade.fade, 1.0 if _arrival else 0.0, pace + 1e-6)


## The place is tried again, since a door may have shut on it during the fade.
func _land(landing: _LANDING, facing: Vector3) -> void:
	var feet := arc._find_room(landing)
	if feet.is_finite():
		_arrive(feet, facing)


func _arrive(feet: Vector3, facing: Vector3) -> void:
	var ahead := facing.slide(Vector3.UP)
	if not ahead.is_zero_approx():
		global_basis = Basis.looking_at(ahead)
	teleport(feet)
	_room.centre(not ahead.is_zero_approx())
	teleported.emit()
