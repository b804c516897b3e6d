@tool
extends "tool.gd"
## Draws and drags the points of a wall or a floor.
## They snap to tiles, or to quarter tiles while Shift is held.

const STOREY_HEIGHT := 2.5
const COLOUR := Color(0.4, 0.8, 1.0)

## The properties that an edit can change.
var properties: Array[StringName] = []

## The points that have been clicked since drawing began.
var _drawn := PackedVector2Array()
## The ring and the index of the point that follows the mouse.
var _held: Vector2i


func _init(type: String) -> void:
	super(type)
	modes = {
		"Draw":
		"Click to place the points of a new outline. Click its first point to close it, or press Esc.",
		"Corner": "Click to add a point to the nearest edge.",
	}


func _redraw(gizmo: EditorNode3DGizmo) -> void:
	gizmo.clear()
	add_target(gizmo, _faces_of(gizmo.get_node_3d()))
	if gizmo.get_node_3d() != node:
		return
	var lines := PackedVector3Array()
	for ring in _rings():
		for index in _edge_count(ring):
			lines.append_array(
				[raised(ring[index], height()), raised(ring[(index + 1) % ring.size()], height())]
			)
	draw_lines(gizmo, lines, COLOUR)
	draw_handles(gizmo, _corners())
	draw_handles(gizmo, _second_handles(), true)


func _get_handle_name(_gizmo: EditorNode3DGizmo, id: int, is_second: bool) -> String:
	return "Segment %d" % id if is_second else "Point %d" % _locate(id).y


func _get_handle_value(_gizmo: EditorNode3DGizmo, id: int, is_second: bool) -> Variant:
	return "" if is_second else str(_rings()[_locate(id).x][_locate(id).y])


func _begin_handle_action(_gizmo: EditorNode3DGizmo, id: int, _is_second: bool) -> void:
	_held = _locate(id)
	_begin_edit()


func _set_handle(
	_gizmo: EditorNode3DGizmo, _id: int, is_second: bool, camera: Camera3D, mouse: Vector2
) -> void:
	if not is_second:
		_move_held(camera, mouse)


func _commit_handle(
	_gizmo: EditorNode3DGizmo, _id: int, _is_second: bool, _was: Variant, cancel: bool
) -> void:
	commit("Move Point", cancel)


func height() -> float:
	var storey: int = node.get(&"storey")
	return storey * STOREY_HEIGHT


func tile_at(camera: Camera3D, mouse: Vector2) -> Vector2:
	return on_level(camera, mouse, height()).snappedf(0.25 if Input.is_key_pressed(KEY_SHIFT) else 1.0)


func _enter_mode() -> void:
	_drawn = PackedVector2Array()


func _press(camera: Camera3D, mouse: Vector2) -> bool:
	var point := tile_at(camera, mouse)
	if not point.is_finite():
		return false
	_begin_edit()
	if mode == "Corner":
		_held = _nearest_edge(point) + Vector2i(0, 1)
		var rings := _rings()
		rings[_held.x].insert(mini(_held.y, rings[_held.x].size()), point)
		_set_rings(rings)
		return true
	# An undo may have taken back some of the clicks.
	var points: PackedVector2Array = node.get(&"points")
	if _drawn:
		_drawn = points.duplicate() if _drawn.slice(0, points.size()) == points else PackedVector2Array()
	var closes := _drawn.size() > 2 and point == _drawn[0]
	if _drawn.is_empty() or point != _drawn[-1]:
		_drawn.append(point)
	_show_drawn(_drawn.duplicate(), closes)
	commit("Draw Point")
	if closes:
		mode = ""
	return false


func _drag(camera: Camera3D, mouse: Vector2) -> void:
	_move_held(camera, mouse)


func _remove_at(camera: Camera3D, mouse: Vector2) -> bool:
	var id := under_mouse(camera, mouse, _corners())
	if id < 0:
		return false
	_begin_edit()
	var rings := _rings()
	rings[_locate(id).x].remove_at(_locate(id).y)
	_set_rings(rings)
	commit("Remove Point")
	return true


func _move_held(camera: Camera3D, mouse: Vector2) -> void:
	var point := tile_at(camera, mouse)
	var rings := _rings()
	var index := mini(_held.y, rings[_held.x].size() - 1)
	if point.is_finite() and point != rings[_held.x][index]:
		rings[_held.x][index] = point
		_set_rings(rings)


func _corners() -> PackedVector3Array:
	var corners := PackedVector3Array()
	for ring in _rings():
		for point in ring:
			corners.append(raised(point, height()))
	return corners


## The ring and the index of the corner with this number.
func _locate(id: int) -> Vector2i:
	var place := Vector2i(0, id)
	for ring in _rings():
		if place.y < ring.size():
			break
		place += Vector2i(1, -ring.size())
	return place


## The ring and the index of the point at which it begins.
func _nearest_edge(point: Vector2) -> Vector2i:
	var rings := _rings()
	var found := Vector2i.ZERO
	var nearest := INF
	for number in rings.size():
		var ring := rings[number]
		for index in _edge_count(ring):
			var foot := Geometry2D.get_closest_point_to_segment(
				point, ring[index], ring[(index + 1) % ring.size()]
			)
			if foot.distance_to(point) < nearest:
				nearest = foot.distance_to(point)
				found = Vector2i(number, index)
	return found


func _begin_edit() -> void:
	begin(node, properties)


func _edge_count(ring: PackedVector2Array) -> int:
	return ring.size()


## Copies of the outline and of any holes, with no point twice.
func _rings() -> Array[PackedVector2Array]:
	return []


func _set_rings(_new_rings: Array[PackedVector2Array]) -> void:
	pass


## Replaces the outline. If it is closed, it ends on its first point.
func _show_drawn(_points: PackedVector2Array, _is_closed: bool) -> void:
	pass


func _second_handles() -> PackedVector3Array:
	return []


func _faces_of(_target: Node3D) -> PackedVector3Array:
	return []
