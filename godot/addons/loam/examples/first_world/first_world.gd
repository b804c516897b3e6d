extends Node3D
## Endless land under a moving sun. Try another `world_seed` on the terrain.

@onready var _terrain: LoamTerrain3D = $Terrain
@onready var _player: LoamCharacter3D = $Player


func _ready() -> void:
	_player.teleport(_terrain.nearest_dry_ground(0.0, 0.0) + Vector3.UP)
	LoamClock.total_seconds = 9 * 3600
