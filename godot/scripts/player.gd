extends LoamCharacter3D
## First-person controls: keys become the character's intent, and the mouse turns the camera.

const WALK_SPEED := 4.5
const RUN_SPEED := 9.0
const EYE_HEIGHT := 1.65
const RADIANS_A_PIXEL := 0.0025
const MAX_PITCH := 1.5

@onready var _camera: Camera3D = $Camera


func _ready() -> void:
	_camera.global_transform = global_transform.translated(Vector3.UP * EYE_HEIGHT)


func _unhandled_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	if motion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		var turn := motion.screen_relative * RADIANS_A_PIXEL
		_camera.rotation.y -= turn.x
		_camera.rotation.x = clampf(_camera.rotation.x - turn.y, -MAX_PITCH, MAX_PITCH)
	elif event is InputEventMouseButton and event.is_pressed():
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event.is_action_pressed(&"ui_cancel"):
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE


func _physics_process(_delta: float) -> void:
	var input := Input.get_vector(&"move_left", &"move_right", &"move_forward", &"move_back")
	var speed := RUN_SPEED if Input.is_action_pressed(&"run") else WALK_SPEED
	desired_velocity = Vector3(input.x, 0.0, input.y).rotated(Vector3.UP, _camera.rotation.y) * speed
	if Input.is_action_just_pressed(&"jump"):
		jump()


# The camera is top level and not interpolated, so that it turns at once and still glides.
func _process(_delta: float) -> void:
	_camera.global_position = get_global_transform_interpolated().origin + Vector3.UP * EYE_HEIGHT
