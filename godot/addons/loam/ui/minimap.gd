@tool
@icon("../icons/LoamMinimap.svg")
class_name LoamMinimap
extends Control
## A map of the explored rooms of a [LoamDungeon3D], one floor at a time.
##
## It needs no set-up: it follows the first player, and shows the dungeon that the player is in. The
## dungeon's -Z is up.

## The dungeon to show. If empty, it is the one that the target is in.
@export var dungeon: LoamDungeon3D
## The node that the map follows. If empty, it is the first in the dungeon's
## [member LoamDungeon3D.player_group].
@export var target: Node3D
## The floor to show, from 0 for the lowest. At -1 it is the target's.
@export_range(-1, 10, 1, "or_greater") var floor_index := -1
## The scale. At 0, all that is explored of the floor is fitted into the control.
@export_range(0.0, 20.0, 0.1, "or_greater", "suffix:px/m") var pixels_per_metre := 4.0
## If true, rooms that have not been explored are shown too.
@export var show_unexplored := false
## The caption of a dungeon with several floors. It is translated, and [code]{floor}[/code] becomes the
## floor's number, from 1 at the floor of room 0.
@export var floor_caption := "Floor {floor}"

@export_group("Colors")
## Behind everything.
@export var background_color := Color(0.05, 0.06, 0.08, 0.9)
## Rooms.
@export var room_color := Color(0.62, 0.64, 0.68)
## Doorways and corridors.
@export var doorway_color := Color(0.44, 0.46, 0.5)
## Pits and pillars.
@export var obstacle_color := Color(0.2, 0.21, 0.24)
## Stairs and ramps.
@export var stair_color := Color(0.35, 0.65, 0.95)
## Doors that are still locked.
@export var lock_color := Color(0.95, 0.72, 0.25)
## The target's arrow.
@export var target_color := Color(0.95, 0.25, 0.2)

## The rooms are drawn on this in metres, and again only when they change.
var _sheet := _add_layer(_draw_rooms)
var _marks := _add_layer(_draw_marks)
var _shown: LoamDungeon3D
var _floor := 0
## All that the sheet was drawn from.
var _stamp := []
var _rooms := PackedInt32Array()
var _locks: Array[Node3D] = []
var _bounds := Rect2()
## The room that the target was last in.
var _room := -1


func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE:
		clip_contents = true
		set_process_internal(true)
	elif what == NOTIFICATION_INTERNAL_PROCESS and is_visible_in_tree():
		_follow()
	elif what == NOTIFICATION_DRAW:
		draw_rect(Rect2(Vector2.ZERO, size), background_color)


func _get_minimum_size() -> Vector2:
	return Vector2(160, 160) if custom_minimum_size == Vector2.ZERO else Vector2.ZERO


## Returns the floor that is being shown.
func get_shown_floor() -> int:
	return _floor


## Returns where a global position is on the map, in this control's coordinates. Use it for your own markers.
func to_map(point: Vector3) -> Vector2:
	return _sheet.transform * _to_sheet(point) if is_instance_valid(_shown) else Vector2.INF


func _add_layer(draw_it: Callable) -> Node2D:
	var layer := Node2D.new()
	layer.draw.connect(draw_it)
	add_child(layer, false, INTERNAL_MODE_FRONT)
	return layer


func _to_sheet(point: Vector3) -> Vector2:
	var local := _shown.to_local(point)
	return Vector2(local.x, local.z)


func _target_in(level: LoamDungeon3D) -> Node3D:
	var node := (
		target if is_instance_valid(target) else get_tree().get_first_node_in_group(level.player_group)
	)
	return node if node is Node3D and node.is_inside_tree() else null


## The last one stays until the target is in another.
func _find_dungeon() -> LoamDungeon3D:
	if is_instance_valid(dungeon):
		return dungeon if dungeon.is_inside_tree() else null
	var all := LoamDungeon3D._get_all()
	for level in all:
		if _target_in(level) and level.get_room_at(_target_in(level).global_position) >= 0:
			return level
	return _shown if is_instance_valid(_shown) and _shown in all else all[0] if all else null


func _follow() -> void:
	var level := _find_dungeon()
	_room = _room if is_instance_valid(_shown) and level == _shown else -1
	_shown = level
	var follows := _target_in(_shown) if _shown else null
	var room := _shown.get_room_at(follows.global_position) if follows else -1
	if room >= 0:
		_room = room
		_floor = _shown.get_room_floor(room)
	_floor = floor_index if floor_index >= 0 else _floor
	var stamp := [_shown, _shown._get_map_revision() if _shown else 0, _floor, show_unexplored]
	stamp.append_array([room_color, doorway_color, obstacle_color, stair_color, background_color])
	if stamp != _stamp:
		_stamp = stamp
		_list_rooms()
	var fitting := (size - Vector2(16, 16)) / _bounds.size.maxf(1.0)
	var zoom := pixels_per_metre if pixels_per_metre > 0.0 else maxf(minf(fitting.x, fitting.y), 0.001)
	var is_centred := follows and pixels_per_metre > 0.0
	var middle := _to_sheet(follows.global_position) if is_centred else _bounds.get_center()
	_sheet.transform = Transform2D(0.0, Vector2(zoom, zoom), 0.0, (size / 2.0 - middle * zoom).round())
	_marks.queue_redraw()


func _list_rooms() -> void:
	_rooms.clear()
	_locks.clear()
	queue_redraw()
	_sheet.queue_redraw()
	if not _shown:
		return
	var is_all := show_unexplored or Engine.is_editor_hint()
	for room in PackedInt32Array(range(_shown.get_room_count())) if is_all else _shown.get_explored_rooms():
		if _shown.get_room_floor(room) == _floor:
			var box := _shown.global_transform.affine_inverse() * _shown.get_room_bounds(room)
			var area := Rect2(box.position.x, box.position.z, box.size.x, box.size.z)
			_bounds = _bounds.merge(area) if _rooms else area
			_rooms.append(room)
			for doorway in _shown.get_room_doorways(room):
				var door := _shown.get_door(doorway)
				if door and door.get(&"key"):
					_locks.append(door)


func _draw_rooms() -> void:
	var colors: Array[Color] = [doorway_color, room_color, obstacle_color, stair_color]
	for room in _rooms if is_instance_valid(_shown) else PackedInt32Array():
		var layers := _shown._get_room_map(room)
		for layer in layers.size():
			for area: Rect2 in layers[layer]:
				_sheet.draw_rect(area, colors[layer])


func _draw_marks() -> void:
	if not is_instance_valid(_shown) or not _shown.is_inside_tree():
		return
	for index in _locks.size():
		if is_instance_valid(_locks[index]) and _is_locked(_locks[index]):
			_marks.draw_circle(to_map(_locks[index].global_position), 4.0, lock_color, true, -1.0, true)
	var follows := _target_in(_shown)
	var is_known := _room >= 0 and _room < _shown.get_room_count()
	if follows and (not is_known or _shown.get_room_floor(_room) == _floor):
		var at := to_map(follows.global_position)
		var ahead := at.direction_to(to_map(follows.global_position - follows.global_basis.z)) * 7.0
		var tail := at - ahead * 0.7
		var side := ahead.orthogonal() * 0.7
		if ahead:
			_marks.draw_colored_polygon(
				[at + ahead, tail + side, at - ahead * 0.3, tail - side], target_color
			)
	if _shown.get_floor_count() > 1:
		var caption := tr(floor_caption).format({"floor": absi(_floor - _shown.get_room_floor(0)) + 1})
		_marks.draw_string_outline(
			get_theme_default_font(),
			Vector2(6, 18),
			caption,
			HORIZONTAL_ALIGNMENT_LEFT,
			-1,
			14,
			4,
			Color.BLACK
		)
		_marks.draw_string(
			get_theme_default_font(), Vector2(6, 18), caption, HORIZONTAL_ALIGNMENT_LEFT, -1, 14
		)


static func _is_locked(door: Node3D) -> bool:
	return not door.has_method(&"is_locked") or door.call(&"is_locked")
