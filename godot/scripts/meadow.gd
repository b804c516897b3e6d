extends Node3D
## Starts a scene in the morning, with the player standing on its terrain.
##
## With the user arguments `--screenshot FILE` it saves one picture and quits.

const START_SECONDS := 8.5 * 3600.0
const SKIPPED_SECONDS_A_SECOND := 2.0 * 3600.0
## A day passes in three minutes, and the villagers still walk it.
const HURRIED_RATE := 16.0
## Frames that shadows and the sky's light take to settle.
const SETTLING_FRAMES := 6

@onready var _terrain: LoamTerrain3D = $Terrain
@onready var _player: LoamCharacter3D = $Player


func _enter_tree() -> void:
	GameClock.total_seconds = START_SECONDS


func _ready() -> void:
	var start := _player.position
	_player.teleport(Vector3(start.x, _terrain.height_at(start.x, start.z), start.z))
	_terrain.finish_loading()
	var arguments := OS.get_cmdline_user_args()
	if arguments.size() == 2 and arguments[0] == "--screenshot":
		_save_screenshot(arguments[1])
	else:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED


func _physics_process(delta: float) -> void:
	if Input.is_action_pressed(&"skip_time"):
		GameClock.advance(SKIPPED_SECONDS_A_SECOND * delta)


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action(&"hurry_time"):
		GameClock.time_scale = GameClock.real_seconds(HURRIED_RATE if event.is_pressed() else 1.0)


func _exit_tree() -> void:
	GameClock.time_scale = GameClock.real_seconds(1.0)


func _save_screenshot(path: String) -> void:
	var hud: Label = $Hud
	hud.hide()
	for frame in SETTLING_FRAMES:
		await RenderingServer.frame_post_draw
	var error := get_viewport().get_texture().get_image().save_png(path)
	if error == OK:
		print("Saved ", path)
	get_tree().quit(0 if error == OK else 1)
