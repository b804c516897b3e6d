extends Node3D
## Hangs lamps from the ceiling of each room of the dungeon above it.

## The most metres between two lamps.
const SPACING := 9.0
const COLOUR := Color(1.0, 0.86, 0.66)
const FIXTURE_SIZE := Vector3(1.2, 0.08, 0.3)

var _fixture := BoxMesh.new()


func _ready() -> void:
	var glow := StandardMaterial3D.new()
	glow.emission_enabled = true
	glow.emission = COLOUR
	glow.emission_energy_multiplier = 4.0
	_fixture.size = FIXTURE_SIZE
	_fixture.material = glow
	var dungeon := get_parent() as LoamDungeon3D
	for room in dungeon.plan.rooms:
		for x in _spread(room.x):
			for z in _spread(room.z):
				_hang(Vector3(x, room.floor + room.height, z), room.height)


## Evenly spaced places between the two ends of a range.
func _spread(ends: Vector2) -> Array[float]:
	var start: float = ends[0]
	var length: float = ends[1] - start
	var count := ceili(absf(length) / SPACING)
	var places: Array[float] = []
	for index in count:
		places.append(start + length * (index + 0.5) / count)
	return places


func _hang(place: Vector3, room_height: float) -> void:
	var fixture := MeshInstance3D.new()
	fixture.mesh = _fixture
	fixture.position = place + Vector3.DOWN * FIXTURE_SIZE.y / 2.0
	fixture.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	var light := OmniLight3D.new()
	light.position.y = -0.7
	light.light_color = COLOUR
	light.light_energy = 0.9 + 0.3 * room_height
	light.omni_range = 6.0 + room_height
	light.shadow_enabled = true
	light.distance_fade_enabled = true
	light.distance_fade_begin = 30.0
	light.distance_fade_shadow = 30.0
	fixture.add_child(light)
	add_child(fixture)
