extends Node3D
## A new dungeon each time. Its `furnishing_rules` place the lamps, the monsters and the coin.

const _SHOOT := &"example_shoot"

@export var settings: LoamDungeonSettings

var _level := 0

@onready var _dungeon: LoamDungeon3D = $Dungeon
@onready var _player: LoamCharacter3D = $Player
@onready var _camera: Camera3D = $Player/Camera
@onready var _health: LoamHealth = $Player/Health
@onready var _bag: LoamInventory = $Player/Inventory
@onready var _shots: LoamProjectiles3D = $Shots
@onready var _hint: Label = $Hint
@onready var _controls := _hint.text


func _ready() -> void:
	if not InputMap.has_action(_SHOOT):
		var key := InputEventKey.new()
		key.physical_keycode = KEY_F
		InputMap.add_action(_SHOOT)
		InputMap.action_add_event(_SHOOT, key)
	_begin(1)


func _physics_process(_delta: float) -> void:
	if _health.is_dead():
		_begin(1)
	elif _bag.remove_item(&"coin"):
		_begin(_level + 1)
	if Input.is_action_just_pressed(_SHOOT):
		_shots.fire(
			_camera.global_position + Vector3.DOWN * 0.2, -_camera.global_basis.z * 25.0, 30.0, 10.0, _player
		)
	_hint.text = "Level %d. Find the coin. Health %d\n%s" % [_level, _health.health, _controls]


func _begin(level: int) -> void:
	_level = level
	_dungeon.plan = settings.generate(randi())
	_player.teleport(_dungeon.get_room_center(0))
	var way := _dungeon.get_room_center(1) - _player.position
	_camera.rotation = Vector3(0.0, atan2(-way.x, -way.z), 0.0)
	_health.health = _health.max_health
