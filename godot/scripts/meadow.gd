extends Node3D
## Starts a scene in the morning, with the player standing on its terrain.

const Session := preload("game/session.gd")

@onready var _terrain: LoamTerrain3D = $Terrain
@onready var _player: LoamCharacter3D = $Player


func _enter_tree() -> void:
	Session.start_morning()


func _ready() -> void:
	var start := _player.position
	_player.teleport(Vector3(start.x, _terrain.height_at(start.x, start.z), start.z))
	_terrain.finish_loading()
	Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
