extends MeshInstance3D
## A Verlet rope between two points, as one is written with care in GDScript: packed arrays, one shared query,
## one ray a point, and a tube whose indices are made once.

## The rings and sides of Loam's tube.
const RINGS_A_LINK := 2
const SIDES := 8
const RADIUS := 0.025
const FALL := Vector3(0.0, -9.8 / 3600.0, 0.0)
const KEPT_SPEED := 0.99

## How many times a tick each link is relaxed.
var passes := 1
var end: Node3D

var _points := PackedVector3Array()
var _before := PackedVector3Array()
var _spacing: float
var _query := PhysicsRayQueryParameters3D.new()
var _round := PackedVector2Array()
var _arrays := []
var _tube := ArrayMesh.new()


func lay(from: Vector3, length: float, links: int) -> void:
	_spacing = length / links
	for index in links + 1:
		_points.append(from.lerp(end.position, float(index) / links))
	_before = _points.duplicate()
	var indices := PackedInt32Array()
	for side in SIDES:
		_round.append(Vector2.from_angle(TAU * side / SIDES))
		for ring in links * RINGS_A_LINK:
			var a := ring * SIDES + side
			var b := ring * SIDES + (side + 1) % SIDES
			indices.append_array([a, a + SIDES, b, b, a + SIDES, b + SIDES])
	_arrays.resize(Mesh.ARRAY_MAX)
	_arrays[Mesh.ARRAY_INDEX] = indices
	mesh = _tube


func get_points() -> PackedVector3Array:
	return _points


func _physics_process(_delta: float) -> void:
	var points := _points
	var last := points.size() - 1
	var start := points[0]
	var finish := end.position
	for index in range(1, last):
		var point := points[index]
		points[index] = point + (point - _before[index]) * KEPT_SPEED + FALL
		_before[index] = point
	for turn in passes:
		points[last] = finish
		var from := start
		for index in last:
			var to := points[index + 1]
			var way := to - from
			way *= 0.5 - 0.5 * _spacing / way.length()
			points[index] = from + way
			from = to - way
	points[0] = start
	points[last] = finish
	var space := get_world_3d().direct_space_state
	for index in range(1, last):
		_query.from = _before[index]
		_query.to = points[index] + Vector3.DOWN * RADIUS
		var hit := space.intersect_ray(_query)
		if hit:
			points[index] = hit.position + hit.normal * RADIUS


func _process(_delta: float) -> void:
	if not visible:
		return
	var rings := (_points.size() - 1) * RINGS_A_LINK + 1
	var positions := PackedVector3Array()
	var normals := PackedVector3Array()
	positions.resize(rings * SIDES)
	normals.resize(rings * SIDES)
	var across := Vector3.UP
	var vertex := 0
	for ring in rings:
		var link := mini(ring >> 1, _points.size() - 2)
		var way := _points[link + 1] - _points[link]
		var centre := _points[link] + way * (0.5 * ring - link)
		way = way.normalized()
		across = across.slide(way).normalized()
		var other := way.cross(across)
		for turn in _round:
			var normal := across * turn.x + other * turn.y
			normals[vertex] = normal
			positions[vertex] = centre + normal * RADIUS
			vertex += 1
	_arrays[Mesh.ARRAY_VERTEX] = positions
	_arrays[Mesh.ARRAY_NORMAL] = normals
	_tube.clear_surfaces()
	_tube.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, _arrays)
