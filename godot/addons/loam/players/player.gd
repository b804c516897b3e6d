extends LoamCharacter3D
## A ready-made player, in first or third person. Copy its folder into your project to change it.
##
## WASD or the left stick moves, and the mouse or the right stick looks. Space jumps, Shift runs and C
## crouches. A touch screen gets controls of its own. Add a rigged model as a child, and its animations follow
## the movement.

const _CONTROLS := preload("controls.gd")
const _ANIMATOR := preload("animator.gd")
const _PLACEHOLDER := preload("placeholder.tscn")
const _RADIANS_A_PIXEL := 0.0025
const _STICK_RADIANS_A_SECOND := 3.0
const _RADIANS_A_SCREEN := 3.0
const _MAX_PITCH := 1.5

## The input devices that control it. Give each player of a split screen a different one.
@export var devices := _CONTROLS.Devices.KEYBOARD_AND_ANY_GAMEPAD
@export_range(0.1, 20.0, 0.1, "or_greater", "suffix:m/s") var walk_speed := 4.5
@export_range(0.1, 20.0, 0.1, "or_greater", "suffix:m/s") var run_speed := 7.5
## Multiplies how fast the mouse and the stick turn the view.
@export_range(0.1, 5.0, 0.05) var look_sensitivity := 1.0
## The height of the camera, or of the point that it orbits, above the feet.
@export_range(0.0, 3.0, 0.01, "suffix:m") var eye_height := 1.65
## How fast the body turns to face the way that it goes. At 0 it faces the way that the camera does.
@export_range(0.0, 30.0, 0.1, "suffix:rad/s") var turn_speed := 0.0
## The node that the player turns to look round: the camera, or an arm that holds it.
@export var head: Node3D
@export_group("Touch screen")
## If true, it adds a [LoamTouchControls], unless [member devices] is a gamepad.
@export var has_touch_controls := true
## Buttons besides Jump and Crouch: each one's action, and its label.
@export var touch_buttons: Dictionary[StringName, String] = {&"loam_interact": "Use"}
@export_group("Model")
## Your character. If this is empty, the first child that has a Skeleton3D is used.
@export var model: Node3D
## Leave this on for a model that faces +Z, as glTF models do. It is then turned to face forward.
@export var model_faces_z := true
## An animation's name for any of idle, walk, run, jump, fall, swim, crouch and climb. The rest are guessed.
@export var animations: Dictionary[StringName, StringName] = {}

## The player's camera.
var camera: Camera3D

var _controls: _CONTROLS
var _animator: _ANIMATOR
var _model_height := 0.0
var _eye_drop := 0.0
## The way that it faced after its last tick. Any other is the doing of a script or a platform.
var _yaw := 0.0


func _ready() -> void:
	_controls = _CONTROLS.new(devices)
	camera = head if head is Camera3D else head.get_node("Camera")
	var arm := head as SpringArm3D
	if arm:
		arm.add_excluded_object(get_rid())
	_yaw = global_rotation.y
	head.global_rotation.y = _yaw
	place_camera()
	_fit_model()
	if has_touch_controls and _controls.has_mouse and not LoamNetwork.is_remote(self):
		_add_touch_controls()


func _unhandled_input(event: InputEvent) -> void:
	var is_finger := (
		event.device == InputEvent.DEVICE_ID_EMULATION
		or (has_touch_controls and Input.emulate_touch_from_mouse)
	)
	if not _controls.has_mouse or (is_finger and event is InputEventMouse):
		return
	var motion := event as InputEventMouseMotion
	if motion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		_look(motion.screen_relative * _RADIANS_A_PIXEL)
	elif event is InputEventMouseButton and event.is_pressed():
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event.is_action_pressed(&"ui_cancel"):
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE


func _physics_process(delta: float) -> void:
	if not LoamNetwork.is_remote(self):
		_follow_input(delta)
	if is_instance_valid(model):
		model.position.y = _model_height + get_step_offset()
		if _animator:
			_animator.update(self, walk_speed, run_speed)


# The head is top level and not interpolated, so that it turns at once and still glides.
func _process(delta: float) -> void:
	if not LoamNetwork.is_remote(self):
		_look(_controls.look() * _STICK_RADIANS_A_SECOND * delta)
	_eye_drop = move_toward(_eye_drop, get_crouch_depth(), 6.0 * delta)
	place_camera()


## Brings the camera to the body. Call it after a teleport if the tree is paused.
func place_camera() -> void:
	var height := eye_height - _eye_drop + get_step_offset()
	head.global_position = get_global_transform_interpolated().origin + Vector3.UP * height


func _follow_input(delta: float) -> void:
	if turn_speed == 0.0:
		head.rotation.y += angle_difference(_yaw, global_rotation.y)
	var input := _controls.move()
	var way := Vector3(input.x, 0.0, input.y).rotated(Vector3.UP, head.rotation.y)
	var is_swimming := get_movement_mode() == MOVEMENT_SWIMMING
	if is_swimming:
		way.y = Input.get_axis(_controls.action("crouch"), _controls.action("jump"))
	desired_velocity = way * (run_speed if Input.is_action_pressed(_controls.action("run")) else walk_speed)
	desired_crouch = Input.is_action_pressed(_controls.action("crouch"))
	if Input.is_action_just_pressed(_controls.action("jump")):
		jump()
	elif Input.is_action_just_released(_controls.action("jump")):
		shorten_jump()
	if turn_speed == 0.0:
		global_rotation.y = head.rotation.y
	elif input and get_movement_mode() != MOVEMENT_CLIMBING:
		global_rotation.y = rotate_toward(global_rotation.y, atan2(-way.x, -way.z), turn_speed * delta)
	_yaw = global_rotation.y


func _look(radians: Vector2) -> void:
	head.rotation.y = wrapf(head.rotation.y - radians.x * look_sensitivity, -PI, PI)
	head.rotation.x = clampf(head.rotation.x - radians.y * look_sensitivity, -_MAX_PITCH, _MAX_PITCH)


func _add_touch_controls() -> void:
	var touch := LoamTouchControls.new()
	touch.action_prefix = _controls.action("")
	touch.buttons = {_controls.action("jump"): "Jump"}
	touch.buttons.merge(touch_buttons)
	touch.buttons[_controls.action("crouch")] = "Crouch"
	touch.looked.connect(func(distance: Vector2) -> void: _look(distance * _RADIANS_A_SCREEN))
	add_child(touch, false, INTERNAL_MODE_BACK)


func _fit_model() -> void:
	if LoamNetwork.is_remote(self) and not find_children("*", "GeometryInstance3D", true, false):
		add_child(_PLACEHOLDER.instantiate())
	var placeholder := get_node_or_null(^"Placeholder") as Node3D
	for child in get_children():
		if not model and (child is Skeleton3D or child.find_children("*", "Skeleton3D", true, false)):
			model = child
	if placeholder:
		placeholder.visible = not model
	if model and model_faces_z:
		model.rotate_y(PI)
	model = model if model else placeholder
	if not model:
		return
	_model_height = model.position.y
	for player: AnimationPlayer in model.find_children("*", "AnimationPlayer", true, false).slice(0, 1):
		_animator = _ANIMATOR.new(player, animations)
	if head == camera and not LoamNetwork.is_remote(self):
		for mesh: MeshInstance3D in model.find_children("*", "MeshInstance3D", true, false):
			mesh.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_SHADOWS_ONLY
