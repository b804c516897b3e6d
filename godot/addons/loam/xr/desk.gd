extends Node
## Simulates a headset by driving three XR trackers from the mouse and keyboard, so the rig and the game's
## scripts read the same poses and buttons either way. It stops when anything else adds a tracker.

const HELP := (
	"Click to look with the mouse, and Esc frees it. Hold the right button or Space to aim a teleport, with "
	+ "WASD for the facing. Z and X turn. WASD and the wheel move the hand, G swaps hands, and the left button "
	+ "is the trigger."
)
const DESCRIPTION := "Loam's mouse and keyboard"
const EYE_HEIGHT := 1.65
const RADIANS_A_PIXEL := 0.0025
## Where the right hand rests in the view, how far a hand goes from there, and how fast, in metres.
const REST := Vector3(0.2, -0.2, -0.45)
const REACH := AABB(Vector3(-0.6, -0.3, -0.45), Vector3(1.2, 0.65, 0.65))
const HAND_SPEED := 1.2
const WHEEL_STEP := 0.05
## A level view throws this far up, which lands about 9 m away.
const THROW_PITCH := 0.25

## The names of the trackers that hold things, teleport and turn. The rig keeps them up to date.
var holding := &"right_hand"
var teleporting := &"left_hand"
var turning := &"right_hand"

var _trackers: Dictionary[StringName, XRPositionalTracker] = {}
var _view := Vector3.ZERO
var _shift := Vector3.ZERO
## Keys by their code and mouse buttons by minus theirs: those that are down, and those pressed since the last
## tick, which a quick tap would otherwise fall between.
var _down: Dictionary[int, bool] = {}
var _tapped: Dictionary[int, bool] = {}


static func is_needed() -> bool:
	var head := XRServer.get_tracker(&"head")
	return not XRServer.primary_interface and (not head or head.description == DESCRIPTION)


func is_working() -> bool:
	return not _trackers.is_empty()


func _init() -> void:
	process_physics_priority = -1


func _enter_tree() -> void:
	if not is_needed():
		return
	_add_tracker(XRPositionalTracker.new(), &"head").type = XRServer.TRACKER_HEAD
	_add_tracker(XRControllerTracker.new(), &"left_hand").hand = XRPositionalTracker.TRACKER_HAND_LEFT
	_add_tracker(XRControllerTracker.new(), &"right_hand").hand = XRPositionalTracker.TRACKER_HAND_RIGHT
	_trackers.values().map(XRServer.add_tracker)
	_pose()


func _exit_tree() -> void:
	_retire()


func _notification(what: int) -> void:
	# The releases go elsewhere.
	if what in [NOTIFICATION_PAUSED, NOTIFICATION_APPLICATION_FOCUS_OUT]:
		_down.clear()


func _input(event: InputEvent) -> void:
	if event.is_released():
		_down.erase(_code_of(event))


func _unhandled_input(event: InputEvent) -> void:
	if not is_working():
		return
	var motion := event as InputEventMouseMotion
	var code := _code_of(event)
	if motion and (motion.button_mask or Input.mouse_mode == Input.MOUSE_MODE_CAPTURED):
		_view.y -= motion.screen_relative.x * RADIANS_A_PIXEL
		_view.x = clampf(_view.x - motion.screen_relative.y * RADIANS_A_PIXEL, -1.5, 1.5)
	elif not event.is_pressed() or not code:
		return
	elif code == KEY_ESCAPE:
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	elif -code in [MOUSE_BUTTON_WHEEL_UP, MOUSE_BUTTON_WHEEL_DOWN]:
		_shift.z += -WHEEL_STEP if -code == MOUSE_BUTTON_WHEEL_UP else WHEEL_STEP
	else:
		_down[code] = true
		_tapped[code] = true
		if code < 0:
			Input.mouse_mode = Input.MOUSE_MODE_CAPTURED


func _process(delta: float) -> void:
	if not _is_aiming():
		var way := _wasd() * HAND_SPEED * delta
		_shift += Vector3(way.x, way.y, 0.0)
	_shift = _shift.clamp(REACH.position, REACH.end)
	_pose()


func _physics_process(_delta: float) -> void:
	_pose()
	var aim := (_wasd() if _wasd() else Vector2(0.0, 1.0)) if _is_aiming() else Vector2.ZERO
	var turn := Vector2(_pressure(KEY_X) - _pressure(KEY_Z), 0.0)
	for hand: StringName in [&"left_hand", &"right_hand"] if is_working() else []:
		var tracker := _trackers[hand]
		var trigger := _pressure(-MOUSE_BUTTON_LEFT) if hand == holding else 0.0
		var grip := _pressure(KEY_G) if hand == turning else 0.0
		tracker.set_input(&"primary", aim if hand == teleporting else turn)
		tracker.set_input(&"trigger", trigger)
		tracker.set_input(&"trigger_click", trigger > 0.0)
		tracker.set_input(&"grip", grip)
		tracker.set_input(&"grip_click", grip > 0.0)
	_tapped.clear()


func _pose() -> void:
	if _trackers.values().any(_is_replaced):
		_retire()
	var head := Transform3D(Basis.from_euler(_view), Vector3.UP * EYE_HEIGHT)
	for part in _trackers:
		var pose := head
		if part != &"head":
			var place := REST * Vector3(1.0 if part == &"right_hand" else -1.0, 1.0, 1.0)
			var pitch := THROW_PITCH if part == teleporting and (part != holding or _is_aiming()) else 0.0
			pose *= Transform3D(Basis(Vector3.RIGHT, pitch), place + _shift if part == holding else place)
		_trackers[part].set_pose(
			&"default", pose, Vector3.ZERO, Vector3.ZERO, XRPose.XR_TRACKING_CONFIDENCE_HIGH
		)


func _add_tracker(tracker: XRPositionalTracker, part: StringName) -> XRPositionalTracker:
	tracker.name = part
	tracker.description = DESCRIPTION
	_trackers[part] = tracker
	return tracker


func _is_replaced(tracker: XRTracker) -> bool:
	return XRServer.get_tracker(tracker.name) != tracker


func _retire() -> void:
	for tracker: XRTracker in _trackers.values():
		if not _is_replaced(tracker):
			XRServer.remove_tracker(tracker)
	_trackers.clear()


func _code_of(event: InputEvent) -> int:
	var key := event as InputEventKey
	var button := event as InputEventMouseButton
	return key.physical_keycode as int if key else -button.button_index if button else 0


func _pressure(code: int) -> float:
	return float(code in _down or code in _tapped)


func _is_aiming() -> bool:
	return _pressure(KEY_SPACE) + _pressure(-MOUSE_BUTTON_RIGHT) > 0.0


func _wasd() -> Vector2:
	return Vector2(_pressure(KEY_D) - _pressure(KEY_A), _pressure(KEY_W) - _pressure(KEY_S)).normalized()
