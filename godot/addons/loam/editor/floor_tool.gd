@tool
extends "outline_tool.gd"
## A floor's outline and its holes.

var _first_tile: Vector2


func _init() -> void:
	super("LoamFloor3D")
	properties = [&"points", &"holes"]
	modes["Hole"] = "Drag out a hole."


func _floor() -> LoamFloor3D:
	return node as LoamFloor3D


func _press(camera: Camera3D, mouse: Vector2) -> bool:
	if mode != "Hole":
		return super(camera, mouse)
	_first_tile = tile_at(camera, mouse)
	if _first_tile.is_finite():
		_begin_edit()
	return _first_tile.is_finite()


func _drag(camera: Camera3D, mouse: Vector2) -> void:
	if mode != "Hole":
		super(camera, mouse)
		return
	var last := tile_at(camera, mouse)
	var holes: Array[PackedVector2Array] = before(&"holes")
	holes = holes.duplicate()
	if last.is_finite() and Rect2(_first_tile, last - _first_tile).abs().has_area():
		holes.append(
			PackedVector2Array(
				[_first_tile, Vector2(last.x, _first_tile.y), last, Vector2(_first_tile.x, last.y)]
			)
		)
	_floor().holes = holes


func _rings() -> Array[PackedVector2Array]:
	var rings: Array[PackedVector2Array] = [_floor().points.duplicate()]
	for hole in _floor().holes:
		rings.append(hole.duplicate())
	return rings


## A hole goes with the last of its corners but two.
func _set_rings(rings: Array[PackedVector2Array]) -> void:
	_floor().points = rings[0]
	var holes: Array[PackedVector2Array] = []
	for number in range(1, rings.size()):
		if rings[number].size() > 2 or rings[number] == _floor().holes[number - 1]:
			holes.append(rings[number])
	_floor().holes = holes


func _show_drawn(points: PackedVector2Array, closes: bool) -> void:
	_floor().points = points.slice(0, -1) if closes else points


func _faces_of(target: Node3D) -> PackedVector3Array:
	var slab := target as LoamFloor3D
	var points := slab.points
	var faces := PackedVector3Array()
	for index in Geometry2D.triangulate_polygon(points):
		faces.append(raised(points[index], slab.storey * STOREY_HEIGHT))
	return faces
