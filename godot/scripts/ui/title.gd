extends Node3D
## The title screen, with the game's own world drifting behind it.
##
## With the user arguments `--screenshot FILE` it saves one picture of that world and quits.

const Screens := preload("screens.gd")
const Slots := preload("slots.gd")
const Session := preload("../game/session.gd")
const Settings := preload("../game/settings.gd")
const SceneKeys := preload("../scene_keys.gd")
## The camera swings this many metres along x and z, once in this many seconds, this far above the ground.
const DRIFT := Vector2(7.0, 3.0)
const DRIFT_SECONDS := 90.0
const EYE_HEIGHT := 1.65
## Frames that shadows and the sky's light take to settle.
const SETTLING_FRAMES := 6

var _seconds := 0.0

@onready var _terrain: LoamTerrain3D = $World/Terrain
@onready var _camera: Camera3D = $Camera
@onready var _start := _camera.transform
@onready var _screens: Screens = $Screens
@onready var _menu: Control = $Screens/Menu
@onready var _message: Label = %Message


func _enter_tree() -> void:
	Settings.read()
	Session.start_morning()
	Session.make_scenery($World)


func _ready() -> void:
	Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	var grass: LoamGrass3D = $World/Terrain/Grass
	grass.boost = true
	_process(0.0)
	_terrain.finish_loading()
	for button: Button in [%Continue, %Load]:
		button.visible = not Session.list_saves().is_empty()
	($Screens/Slots as Slots).prepare(false, _continue)
	_screens.open(_menu)
	_tell(Session.news)
	Session.news = ""
	var arguments := OS.get_cmdline_user_args()
	if arguments.size() == 2 and arguments[0] == "--screenshot":
		_save_screenshot(arguments[1])
	elif XRServer.primary_interface:
		# A headset cannot show the menus.
		get_tree().change_scene_to_file.call_deferred("res://scenes/vr.tscn")


func _process(delta: float) -> void:
	_seconds += delta
	var turn := TAU * _seconds / DRIFT_SECONDS
	var place := _start.origin + Vector3(DRIFT.x * sin(turn), 0.0, DRIFT.y * (1.0 - cos(turn)))
	place.y = _terrain.height_at(place.x, place.z) + EYE_HEIGHT
	_camera.transform = Transform3D(_start.basis.rotated(Vector3.UP, 0.2 * sin(turn)), place)
	# The morning lasts.
	if LoamClock.hour >= 16:
		Session.start_morning()


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"ui_cancel") and not _menu.visible:
		_screens.back()


func _continue(slot := "") -> void:
	if Session.load_game(slot):
		Session.resume(get_tree())
	elif slot:
		_screens.back()
	var fault := LoamSave.get_error_message()
	_tell(fault.left(1).to_upper() + fault.substr(1))


func _tell(news: String) -> void:
	_message.text = news
	_message.visible = not news.is_empty()


func _begin(cuts: Array[String]) -> void:
	Session.new_game(get_tree(), cuts)


func _open(screen: String) -> void:
	_screens.open(_screens.get_node(screen) as Control)


func _play_online() -> void:
	LoamSave.new_game()
	Session.cuts = Session.FIRST_CUTS
	get_tree().change_scene_to_file(Session.ONLINE)


func _showcase() -> void:
	get_tree().change_scene_to_file("res://scenes/%s.tscn" % SceneKeys.SCENES[0])


func _quit() -> void:
	get_tree().quit()


func _save_screenshot(path: String) -> void:
	_screens.hide()
	for frame in SETTLING_FRAMES:
		await RenderingServer.frame_post_draw
	var error := get_viewport().get_texture().get_image().save_png(path)
	if error == OK:
		print("Saved ", path)
	get_tree().quit(0 if error == OK else 1)
