@tool
extends "outline_tool.gd"
## A wall's points, and a handle on each segment that steps it from wall to doorway to window.

## An opening follows its wall this many metres when points move, and is dropped beyond that.
const MAX_DRIFT := 4.0

## For each list of openings, where they were when the edit began.
var _places: Dictionary[StringName, PackedVector3Array] = {}
var _was_closed := false


func _init() -> void:
	super("LoamWall3D")
	properties = [&"points", &"doorways", &"windows"]


func _click(camera: Camera3D, mouse: Vector2) -> bool:
	var segments := _second_handles()
	var id := under_mouse(camera, mouse, segments + _corners())
	if id < 0 or id >= segments.size():
		return false
	begin(node, properties)
	var doorways := _without(_wall().doorways, id)
	var windows := _without(_wall().windows, id)
	if id in _wall().doorways:
		windows.append(id)
	elif id not in _wall().windows:
		doorways.append(id)
	_wall().doorways = doorways
	_wall().windows = windows
	commit("Change Segment")
	return true


static func _without(numbers: PackedInt32Array, number: int) -> PackedInt32Array:
	return PackedInt32Array(Array(numbers).filter(func(other: int) -> bool: return other != number))


func _wall() -> LoamWall3D:
	return node as LoamWall3D


func _is_closed() -> bool:
	return _wall().points.size() > 3 and _wall().points[0] == _wall().points[-1]


func _begin_edit() -> void:
	super()
	_was_closed = _is_closed()
	var middles := _second_handles()
	for list: StringName in [&"doorways", &"windows"]:
		_places[list] = PackedVector3Array()
		for number: int in node.get(list):
			if number >= 0 and number < middles.size():
				_places[list].append(middles[number])


func _edge_count(ring: PackedVector2Array) -> int:
	return ring.size() if _is_closed() else ring.size() - 1


func _rings() -> Array[PackedVector2Array]:
	return [_wall().points.slice(0, -1) if _is_closed() else _wall().points.duplicate()]


## Moving a point renumbers the segments after it, so each opening takes the number that is
## nearest to where it was.
func _set_rings(rings: Array[PackedVector2Array]) -> void:
	_wall().points = rings[0] + rings[0].slice(0, int(_was_closed and rings[0].size() > 2))
	var middles := _second_handles()
	for list in _places:
		var numbers := PackedInt32Array()
		for place in _places[list]:
			var gaps := Array(middles).map(place.distance_to)
			if gaps and gaps.min() <= MAX_DRIFT:
				numbers.append(gaps.find(gaps.min()))
				middles[numbers[-1]] = Vector3.INF
		node.set(list, numbers)


func _show_drawn(points: PackedVector2Array, _closes: bool) -> void:
	_wall().points = points
	if points.size() == 1:
		_wall().doorways = []
		_wall().windows = []


func _second_handles() -> PackedVector3Array:
	var middles := PackedVector3Array()
	for segment in _wall().get_segment_count():
		middles.append(_wall().get_segment_transform(segment).origin + Vector3.UP * _wall().height / 2.0)
	return middles


func _faces_of(target: Node3D) -> PackedVector3Array:
	var wall := target as LoamWall3D
	var points := wall.points
	var up := Vector3.UP * wall.height
	var faces := PackedVector3Array()
	for index in points.size() - 1:
		var start := raised(points[index], wall.storey * STOREY_HEIGHT)
		var end := raised(points[index + 1], start.y)
		faces.append_array([start, end, end + up, start, end + up, start + up])
	return faces
