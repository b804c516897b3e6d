extends CanvasLayer
## Makes the game a client of `prime-cuts-server`, which has the rules of `scripts/game` in Rust.
##
## Its user arguments are `--server URL`, `--sign-in ISSUER CLIENT_ID`, and `--export-world`, which writes
## `data/world.json` and quits. That needs a running game, since scripts build the bridge and the monsters.

const Attacks := preload("../game/attacks.gd")
const GameHud := preload("../ui/hud.gd")
const Hud := preload("hud.gd")
const Menus := preload("../ui/menus.gd")
const Session := preload("../game/session.gd")

static var arguments := OS.get_cmdline_user_args()

var _chassis := 0

@onready var _attacks: Attacks = $"../Attacks"
@onready var _auth: LoamAuth = $"../Auth"
@onready var _client: LoamClient = $"../Client"
@onready var _hud: Hud = $Hud
@onready var _menus: Menus = $"../Menus"
@onready var _party := LoamNetwork.get_local_player()


func _enter_tree() -> void:
	var auth: LoamAuth = $"../Auth"
	auth.url = _argument("--sign-in", 1)
	auth.client_id = _argument("--sign-in", 2)


func _ready() -> void:
	_client.character = _party
	if "--export-world" in arguments:
		get_tree().quit(await export_world(_client.world_file))
		return
	_client.notified.connect(($"../Hud" as GameHud).tell)
	_client.received.connect(_hear)
	_client.joined.connect(_menus.close.unbind(1))
	_auth.mode_changed.connect(_join.unbind(1))
	(%Account as Control).visible = not _auth.url.is_empty()
	Hud.address = _argument("--server", 1) if "--server" in arguments else Hud.address
	# The game captures the mouse when it is ready.
	await get_parent().ready
	_join()


func _process(_delta: float) -> void:
	var is_in := _client.get_player_id() != 0
	_party.set_physics_process(is_in)
	_party.desired_velocity *= float(is_in)
	_menus.set_process_unhandled_input(is_in)


func _unhandled_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if event.is_action_pressed(&"deploy_pet"):
		_client.deploy_pet(_chassis)
	elif event.is_action_pressed(&"recall_pets"):
		_client.recall_pets()
	elif key and key.pressed and key.physical_keycode in [KEY_1, KEY_2, KEY_3]:
		_chassis = key.physical_keycode - KEY_1
	elif event.is_action_pressed(&"ui_cancel") and _client.get_player_id() == 0:
		Session.go_to_title(get_tree())


## Call it before the first tick.
func export_world(path: String) -> Error:
	get_parent().process_mode = PROCESS_MODE_DISABLED
	# CSG has no shape until a frame has passed.
	await get_tree().process_frame
	await get_tree().process_frame
	Session.start_morning()
	return _client.export_world(path)


## The one that is `place` after the flag.
func _argument(flag: String, place: int) -> String:
	var index := arguments.find(flag) + place
	return arguments[index] if flag in arguments and index < arguments.size() else ""


func _join() -> void:
	if _auth.url and _auth.get_mode() == LoamAuth.Mode.SIGNED_OUT:
		_client.close()
		_hud.show_lobby("Sign in, and the server keeps your party.")
	else:
		_hud.join(Hud.address)


func _hear(news: String, details: Array) -> void:
	if news == "acted":
		_attacks.announce.callv(details)
	elif news == "ending":
		_menus.show_ending()
