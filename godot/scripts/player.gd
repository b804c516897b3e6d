extends LoamCharacter3D
## First-person controls: keys and the left stick become the character's intent, and the mouse and the right
## stick turn the camera.

const Settings := preload("game/settings.gd")
const WALK_SPEED := 4.5
const RUN_SPEED := 9.0
const EYE_HEIGHT := 1.65
const RADIANS_A_PIXEL := 0.0025
const STICK_RADIANS_A_SECOND := 3.0
const MAX_PITCH := 1.5

@onready var camera: Camera3D = $Camera


func _ready() -> void:
	camera.global_transform = global_transform.translated(Vector3.UP * EYE_HEIGHT)


func _unhandled_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	if motion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		_turn(motion.screen_relative * RADIANS_A_PIXEL)
	elif event is InputEventMouseButton and event.is_pressed():
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED


func _physics_process(_delta: float) -> void:
	var input := Input.get_vector(&"move_left", &"move_right", &"move_forward", &"move_back")
	var speed := RUN_SPEED if Input.is_action_pressed(&"run") else WALK_SPEED
	desired_velocity = Vector3(input.x, 0.0, input.y).rotated(Vector3.UP, camera.rotation.y) * speed
	if Input.is_action_just_pressed(&"jump"):
		jump()


# The camera is top level and not interpolated, so that it turns at once and still glides.
func _process(delta: float) -> void:
	_turn(
		(
			Input.get_vector(&"look_left", &"look_right", &"look_up", &"look_down")
			* STICK_RADIANS_A_SECOND
			* delta
		)
	)
	place_camera()


func place_camera() -> void:
	camera.global_position = get_global_transform_interpolated().origin + Vector3.UP * EYE_HEIGHT


func _turn(radians: Vector2) -> void:
	camera.rotation.y = wrapf(camera.rotation.y - radians.x * Settings.sensitivity, -PI, PI)
	camera.rotation.x = clampf(camera.rotation.x - radians.y * Settings.sensitivity, -MAX_PITCH, MAX_PITCH)
