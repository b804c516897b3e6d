extends Node3D
## A thousand characters stroll over hills, among blocks and up steps, and push loose crates.

const Stage := preload("stage.gd")
const Toys := preload("toys.gd")
const COLUMNS := 40
const ROWS := 25
const SPACING := 2.6

var _random := RandomNumberGenerator.new()

@onready var _stage: Stage = $Stage
@onready var _terrain: LoamTerrain3D = $Terrain


func _ready() -> void:
	_random.seed = 1
	_stage.caption = "%d characters" % (COLUMNS * ROWS)
	_stage.focus = _on_ground(0.0, 0.0)
	for i in 40:
		var size := Vector3(_random.randf_range(1.0, 4.0), _random.randf_range(4.0, 7.0), 2.0)
		Toys.add_box(self, StaticBody3D.new(), _anywhere(), size, Toys.STONE)
		Toys.add_box(self, RigidBody3D.new(), _anywhere() + Vector3.UP * 4.0, Vector3.ONE * 1.2, Toys.GOLD)
	for step in 12:
		var width := 16.0 - step * 1.2
		Toys.add_box(
			self, StaticBody3D.new(), _stage.focus, Vector3(width, step * 0.5 + 0.1, width), Toys.STONE
		)
	_add_walkers()
	_terrain.finish_loading()


func _add_walkers() -> void:
	var shape := CapsuleShape3D.new()
	shape.radius = 0.4
	shape.height = 1.8
	var meshes: Array[CapsuleMesh] = []
	for colour: Color in [Toys.RED, Toys.BLUE, Color.WHITE_SMOKE]:
		var mesh := CapsuleMesh.new()
		mesh.radius = shape.radius
		mesh.height = shape.height
		mesh.radial_segments = 12
		mesh.rings = 2
		mesh.material = Toys.paint(colour)
		meshes.append(mesh)
	for row in ROWS:
		for column in COLUMNS:
			var walker := LoamCharacter3D.new()
			var place := _on_ground((column - COLUMNS / 2.0) * SPACING, (row - ROWS / 2.0) * SPACING)
			Toys.add(self, walker, shape, meshes[_random.randi() % meshes.size()], place + Vector3.UP * 1.5)
			walker.steer(LoamSteering.WANDER, null)


func _on_ground(x: float, z: float) -> Vector3:
	return Vector3(x, _terrain.height_at(x, z), z)


func _anywhere() -> Vector3:
	return _on_ground(_random.randf_range(-50.0, 50.0), _random.randf_range(-32.0, 32.0))
