extends Node3D
## The showcase's second landscape. The scene has all of the land, and this script only adds things to try.

const SceneKeys := preload("scene_keys.gd")
const CONTROLS := "R changes the weather · Q digs · F drops a crate into the spring"
const WEATHERS: Array[String] = ["clear", "overcast", "rain", "snow"]

@export var crate: PackedScene

@onready var _terrain: LoamTerrain3D = $Terrain
@onready var _sky: LoamSky3D = $Sky
@onready var _river: LoamTerrainRiver3D = $River
@onready var _player: Node3D = $Player
@onready var _hud: Label = $Hud


func _unhandled_key_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	match key.physical_keycode if key and key.pressed and not key.echo else KEY_NONE:
		KEY_R:
			_sky.weather = (_sky.weather + 1) % WEATHERS.size()
		KEY_Q:
			_terrain.sculpt(_player.global_position, 4.0, -1.0)
		KEY_F:
			var body: Node3D = crate.instantiate()
			var spring := _river.curve.sample_baked(4.0)
			body.position = Vector3(spring.x, _terrain.water_level_at(spring.x, spring.z) + 1.0, spring.z)
			add_child(body)


func _process(_delta: float) -> void:
	var layer := _terrain.get_layer(_terrain.layer_at(_player.position.x, _player.position.z))
	var underfoot := layer.resource_name.to_lower() if layer else "turf"
	var caption := "Standing on %s · the weather is %s" % [underfoot, WEATHERS[_sky.weather]]
	_hud.text = "\n".join([caption, CONTROLS, SceneKeys.HELP])
