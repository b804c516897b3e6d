extends StaticBody3D
## An arched wooden footbridge along z, with its ends at the height of this node.

const TOON := preload("res://addons/loam/shaders/toon.gdshader")
const DECK_COLOURS: Array[Color] = [Color(0.6, 0.44, 0.28), Color(0.54, 0.39, 0.25), Color(0.64, 0.49, 0.32)]
const FRAME_COLOUR := Color(0.5, 0.2, 0.13)
const SPAN := 32.0
const RISE := 2.0
const WIDTH := 3.0
const RAIL_HEIGHT := 1.05
const BAYS := 16
const PLANKS_A_BAY := 5

var _timber: Dictionary[Color, SurfaceTool] = {}


func _ready() -> void:
	for bay in BAYS:
		_build_bay(bay)
	for post in BAYS + 1:
		_build_posts(post)
	for colour in _timber:
		var material := ShaderMaterial.new()
		material.shader = TOON
		material.set_shader_parameter(&"albedo", colour)
		material.set_shader_parameter(&"rim", 0.0)
		var look := MeshInstance3D.new()
		look.mesh = _timber[colour].commit()
		look.material_override = material
		add_child(look)


## The middle of the deck, so many bays from one end.
func _deck_at(bays: float) -> Vector3:
	var along := 2.0 * bays / BAYS - 1.0
	return Vector3(0.0, RISE * (1.0 - along * along), along * SPAN / 2.0)


func _build_bay(bay: int) -> void:
	var run := _deck_at(bay + 1) - _deck_at(bay)
	var frame := Transform3D(Basis.looking_at(-run), _deck_at(bay) + run / 2.0)
	var length := run.length()
	_add_solid(frame.translated_local(Vector3.DOWN * 0.1), Vector3(WIDTH, 0.2, length + 0.02))
	for plank in PLANKS_A_BAY:
		var place := Vector3(0.0, -0.04, length * ((plank + 0.5) / PLANKS_A_BAY - 0.5))
		var colour := DECK_COLOURS[hash(bay * PLANKS_A_BAY + plank) % DECK_COLOURS.size()]
		_add_timber(
			frame.translated_local(place), Vector3(WIDTH + 0.3, 0.08, 0.95 * length / PLANKS_A_BAY), colour
		)
	for side: float in [-WIDTH / 2.0, WIDTH / 2.0]:
		_add_solid(
			frame.translated(Vector3(side, RAIL_HEIGHT / 2.0, 0.0)), Vector3(0.14, RAIL_HEIGHT, length)
		)
		for beam: Vector2 in [
			Vector2(-0.24, 0.32), Vector2(RAIL_HEIGHT / 2.0, 0.06), Vector2(RAIL_HEIGHT, 0.1)
		]:
			_add_timber(
				frame.translated(Vector3(side, beam.x, 0.0)),
				Vector3(0.11, beam.y, length + 0.02),
				FRAME_COLOUR
			)


## Every fourth pair runs down into the bed.
func _build_posts(post: int) -> void:
	var is_pier := post % 4 == 0
	var top := RAIL_HEIGHT + (0.3 if is_pier else 0.0)
	var length := top + (7.0 if is_pier else 0.0)
	var girth := 0.28 if is_pier else 0.1
	for side: float in [-WIDTH / 2.0, WIDTH / 2.0]:
		var place := Transform3D(Basis.IDENTITY, _deck_at(post) + Vector3(side, top - length / 2.0, 0.0))
		_add_timber(place, Vector3(girth, length, girth), FRAME_COLOUR)
		if is_pier:
			_add_solid(place, Vector3(girth, length, girth))


func _add_timber(place: Transform3D, size: Vector3, colour: Color) -> void:
	var box := BoxMesh.new()
	box.size = size
	if colour not in _timber:
		_timber[colour] = SurfaceTool.new()
	_timber[colour].append_from(box, 0, place)


func _add_solid(place: Transform3D, size: Vector3) -> void:
	var box := BoxShape3D.new()
	box.size = size
	var collider := CollisionShape3D.new()
	collider.shape = box
	collider.transform = place
	add_child(collider)
