extends Node3D
## What the movement scenes share: a morning sky, a camera that orbits, the debug view and a caption.

const SceneKeys := preload("scene_keys.gd")
const CONTROLS := "Drag to turn · wheel to zoom · V shows what Loam collides with"
const START_SECONDS := 9.5 * 3600.0

@export var focus := Vector3.ZERO
@export var distance := 40.0
@export var pitch := -0.5

var caption := ""

@onready var _turn := Vector3(pitch, 0.5, 0.0)
@onready var _camera: Camera3D = $Camera
@onready var _debug_view: LoamDebugView3D = $DebugView
@onready var _hud: Label = $Hud


func _ready() -> void:
	LoamClock.total_seconds = START_SECONDS
	Input.mouse_mode = Input.MOUSE_MODE_VISIBLE


func _unhandled_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	var button := event as InputEventMouseButton
	var key := event as InputEventKey
	if motion and motion.button_mask:
		_turn.y -= motion.screen_relative.x * 0.005
		_turn.x = clampf(_turn.x - motion.screen_relative.y * 0.005, -1.5, -0.1)
	elif button and button.button_index in [MOUSE_BUTTON_WHEEL_UP, MOUSE_BUTTON_WHEEL_DOWN]:
		distance = clampf(
			distance * (0.95 if button.button_index == MOUSE_BUTTON_WHEEL_UP else 1.05), 5.0, 400.0
		)
	elif key and key.pressed and not key.echo and key.keycode == KEY_V:
		_debug_view.visible = not _debug_view.visible


func _process(_delta: float) -> void:
	_camera.rotation = _turn
	_camera.position = focus + _camera.basis.z * distance
	var milliseconds := Performance.get_monitor(Performance.TIME_PHYSICS_PROCESS) * 1000.0
	_hud.text = "%s · slowest tick %.1f ms\n%s\n%s" % [caption, milliseconds, CONTROLS, SceneKeys.HELP]
