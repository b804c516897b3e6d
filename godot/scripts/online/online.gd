extends Node3D
## The village, shared with whoever else is on a server.
##
## Its user arguments are `--server URL`, and `--export-world`, which writes `data/world.json` and quits.
## That needs a running game, since scripts build the bridge and the plant.

const Hud := preload("hud.gd")
const Session := preload("../game/session.gd")

var _chassis := 0

@onready var _client: LoamClient = $Client
@onready var _hud: Hud = $Hud
@onready var _player: LoamCharacter3D = $Player


func _enter_tree() -> void:
	Session.make_scenery($World)
	Session.start_morning()


func _ready() -> void:
	var arguments := OS.get_cmdline_user_args()
	if "--export-world" in arguments:
		get_tree().quit(await export_world(_client.world_file))
		return
	var terrain: LoamTerrain3D = $World/Terrain
	terrain.finish_loading()
	_hud.join(arguments[1] if arguments.size() == 2 and arguments[0] == "--server" else Hud.address)


func _process(_delta: float) -> void:
	var is_in := _client.get_player_id() != 0
	_player.set_physics_process(is_in)
	_player.desired_velocity *= float(is_in)


func _unhandled_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if event.is_action_pressed(&"deploy_pet"):
		_client.deploy_pet(_chassis)
	elif event.is_action_pressed(&"recall_pets"):
		_client.recall_pets()
	elif key and key.pressed and key.physical_keycode in [KEY_1, KEY_2, KEY_3]:
		_chassis = key.physical_keycode - KEY_1
	elif event.is_action_pressed(&"ui_cancel"):
		Session.go_to_title(get_tree())


func export_world(path: String) -> Error:
	var start := _player.position
	# CSG has no shape until a frame has passed.
	await get_tree().process_frame
	await get_tree().process_frame
	_player.position = start
	Session.start_morning()
	return _client.export_world(path)
