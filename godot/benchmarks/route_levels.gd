extends RefCounted
## The levels that pathfinding is timed on. Each is a node to add to the tree.

const Arena := preload("baselines/arena.gd")
const MAZE_CELLS := 512
const MAZE_WALL := 3.0


## The triangles of the OBJ file that the environment's LEVEL names, or else those of a generated dungeon.
static func level_faces() -> PackedVector3Array:
	if OS.has_environment("LEVEL"):
		return _read_obj(OS.get_environment("LEVEL"))
	var dungeon := LoamDungeon3D.new()
	var faces := PackedVector3Array()
	dungeon.plan = LoamDungeonPlan.generate(1, 60)
	(Engine.get_main_loop() as SceneTree).root.add_child(dungeon)
	var baked := dungeon.bake_to_nodes()
	for look: MeshInstance3D in baked.find_children("", "MeshInstance3D", true, false):
		faces.append_array(look.transform * look.mesh.get_faces())
	baked.free()
	dungeon.free()
	return faces


static func of_faces(faces: PackedVector3Array) -> Node3D:
	var level := Node3D.new()
	var shape := ConcavePolygonShape3D.new()
	shape.set_faces(faces)
	Arena.add_body(level, StaticBody3D.new(), shape, Vector3.ZERO)
	return level


## Godot's navigation mesh for the default character, to the nearest voxel.
static func bake(faces: PackedVector3Array) -> NavigationMesh:
	var mesh := NavigationMesh.new()
	var source := NavigationMeshSourceGeometryData3D.new()
	mesh.cell_size = 0.2
	mesh.cell_height = 0.125
	mesh.agent_radius = 0.4
	mesh.agent_height = 1.75
	mesh.agent_max_climb = 0.375
	source.add_faces(faces, Transform3D.IDENTITY)
	NavigationServer3D.bake_from_source_geometry_data(mesh, source)
	return mesh


## Cells of 1 m from the origin, each a wall or a floor, with one way between any two floors.
static func maze() -> Node3D:
	var rng := RandomNumberGenerator.new()
	var open: Dictionary[Vector2i, bool] = {Vector2i.ONE: true}
	var trail: Array[Vector2i] = [Vector2i.ONE]
	var inside := Rect2i(1, 1, MAZE_CELLS - 2, MAZE_CELLS - 2)
	var sides: Array[Vector2i] = [Vector2i.RIGHT, Vector2i.DOWN, Vector2i.LEFT, Vector2i.UP]
	rng.seed = 1
	while trail:
		var ways: Array[Vector2i] = []
		for side in sides:
			if inside.has_point(trail[-1] + 2 * side) and not open.has(trail[-1] + 2 * side):
				ways.append(side)
		if ways:
			var way := ways[rng.randi() % ways.size()]
			open[trail[-1] + way] = true
			open[trail[-1] + 2 * way] = true
			trail.append(trail[-1] + 2 * way)
		else:
			trail.pop_back()
	var faces := PackedVector3Array()
	for cell in open:
		for side in sides:
			if not open.has(cell + side):
				var middle := Vector3(cell.x + 0.5 + side.x / 2.0, 0.0, cell.y + 0.5 + side.y / 2.0)
				var a := middle + Vector3(side.y, 0.0, -side.x) / 2.0
				var b := 2.0 * middle - a
				var up := Vector3.UP * MAZE_WALL
				faces.append_array([a, a + up, b + up, a, b + up, b])
	var level := of_faces(faces)
	var slab := BoxShape3D.new()
	slab.size = Vector3(MAZE_CELLS, 1.0, MAZE_CELLS)
	Arena.add_body(level, StaticBody3D.new(), slab, Vector3(MAZE_CELLS, -1.0, MAZE_CELLS) / 2.0)
	return level


## The default land, with its trees and rocks.
static func land() -> LoamTerrain3D:
	var terrain := LoamTerrain3D.new()
	terrain.world_seed = 3
	terrain.view_distance = 64.0
	terrain.add_child(LoamScatter3D.new())
	return terrain


static func _read_obj(path: String) -> PackedVector3Array:
	var corners := PackedVector3Array()
	var faces := PackedVector3Array()
	for line in FileAccess.get_file_as_string(path).split("\n"):
		var words := line.strip_edges().split(" ", false)
		if line.begins_with("v "):
			corners.append(Vector3(words[1].to_float(), words[2].to_float(), words[3].to_float()))
		elif line.begins_with("f "):
			for last in range(3, words.size()):
				for word: int in [1, last, last - 1]:
					faces.append(corners[words[word].get_slice("/", 0).to_int() - 1])
	return faces
