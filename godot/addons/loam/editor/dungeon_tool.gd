@tool
extends "tool.gd"
## Draws, moves and resizes the items of a dungeon's plan.
##
## Each item has a handle in its middle.
## The one that was last touched has handles for its sides, its top and its floor.

enum Grip { LOW_X, HIGH_X, LOW_Z, HIGH_Z, TOP, FLOOR }

const LISTS: Dictionary[String, StringName] = {
	"Room": &"rooms", "Doorway": &"doorways", "Ramp": &"ramps", "Pillar": &"pillars", "Pit": &"pits"
}
const COLOURS: Dictionary[String, Color] = {
	"LoamDungeonRoom": Color(0.4, 0.8, 1.0),
	"LoamDungeonDoorway": Color(1.0, 0.8, 0.2),
	"LoamDungeonRamp": Color(0.5, 1.0, 0.5),
	"LoamDungeonPillar": Color(0.8, 0.6, 1.0),
	"LoamDungeonPit": Color(1.0, 0.5, 0.4)
}
## In metres: the step of heights, and how far a side's handle stands off, so that a thin
## doorway's stay apart.
const HEIGHT_STEP := 0.25
const STAND_OFF := 0.6
## How tall a pillar that reaches the ceiling is shown.
const FULL_PILLAR := 3.0

var _active: Resource
## The active item when the drag began, or the cell in which drawing did.
var _start_box: AABB
var _first_cell: Vector2


func _init() -> void:
	super("LoamDungeon3D")
	modes = {
		"Room": "Drag out a room. Leave one cell between two rooms for their wall.",
		"Doorway":
		"Drag across the wall or the gap between rooms. A doorway that touches only one room is an entrance.",
		"Ramp": "Drag out a ramp, from its bottom to its top.",
		"Stair": "Drag out a stair, from its bottom to its top.",
		"Pillar": "Drag out a pillar in a room.",
		"Pit": "Drag out a pit in a room's floor.",
	}


func edit(selected: Node3D) -> void:
	if is_instance_valid(node):
		node.call(&"_set_roofless", false)
	super(selected)
	if node:
		node.call(&"_set_roofless", true)


func _redraw(gizmo: EditorNode3DGizmo) -> void:
	gizmo.clear()
	var items := _items_of(gizmo.get_node_3d())
	var roofs := PackedVector3Array()
	var lines: Dictionary[Color, PackedVector3Array] = {}
	for item in items:
		var box := _box_of(item)
		for corner: int in [2, 3, 7, 2, 7, 6]:
			roofs.append(box.get_endpoint(corner))
		if gizmo.get_node_3d() == node:
			var colour := Color.WHITE if item == _active else COLOURS[item.get_class()]
			if colour not in lines:
				lines[colour] = PackedVector3Array()
			lines[colour].append_array(_outline(item, box))
	add_target(gizmo, roofs)
	for colour in lines:
		draw_lines(gizmo, lines[colour], colour)
	if lines:
		draw_handles(gizmo, _middles(items))
		if _active in items:
			draw_handles(gizmo, _grips(_box_of(_active)), true)


func _get_handle_name(_gizmo: EditorNode3DGizmo, id: int, is_grip: bool) -> String:
	var item := _active if is_grip else _items_of(node)[id]
	return item.resource_name if item.resource_name else item.get_class().trim_prefix("LoamDungeon")


func _get_handle_value(_gizmo: EditorNode3DGizmo, id: int, is_grip: bool) -> Variant:
	var box := _box_of(_active if is_grip else _items_of(node)[id])
	return "%s × %s m, %s m high, at %s" % [box.size.x, box.size.z, box.size.y, box.position]


func _begin_handle_action(_gizmo: EditorNode3DGizmo, id: int, is_grip: bool) -> void:
	if not is_grip:
		_active = _items_of(node)[id]
	_start_box = _box_of(_active)
	var properties: Array[StringName] = [&"x", &"z"]
	properties.append_array(_levels_of(_active))
	begin(_active, properties)
	node.update_gizmos()


func _set_handle(_gizmo: EditorNode3DGizmo, id: int, is_grip: bool, camera: Camera3D, mouse: Vector2) -> void:
	var held := _grips(_start_box)[id] if is_grip else _middle(_start_box)
	var cell := _plan().cell_size
	var low := _start_box.position
	var high := _start_box.end
	var shift := raised(on_level(camera, mouse, held.y), held.y) - held
	if is_grip and id >= Grip.TOP:
		var rise := above(camera, mouse, held)
		if id == Grip.FLOOR:
			low.y = snappedf(low.y + rise, HEIGHT_STEP)
			high.y = low.y + _start_box.size.y
		else:
			high.y = maxf(snappedf(high.y + rise, HEIGHT_STEP), low.y + HEIGHT_STEP)
	elif not shift.is_finite():
		return
	elif is_grip:
		var axis := Vector3.AXIS_X if id <= Grip.HIGH_X else Vector3.AXIS_Z
		if id in [Grip.LOW_X, Grip.LOW_Z]:
			low[axis] = minf(low[axis] + shift[axis], high[axis] - cell)
		else:
			high[axis] = maxf(high[axis] + shift[axis], low[axis] + cell)
	else:
		low += shift.snappedf(cell)
		high += shift.snappedf(cell)
	_place(_active, AABB(low, high - low))


func _commit_handle(_gizmo: EditorNode3DGizmo, _id: int, is_grip: bool, _was: Variant, cancel: bool) -> void:
	commit(("Resize " if is_grip else "Move ") + _active.get_class().trim_prefix("LoamDungeon"), cancel)


func _press(camera: Camera3D, mouse: Vector2) -> bool:
	if not on_level(camera, mouse, level).is_finite():
		return false
	if not _plan():
		begin(node, [&"plan"])
		var plan := LoamDungeonPlan.new()
		plan.rooms = []
		node.set(&"plan", plan)
		commit("New Plan")
	_first_cell = (on_level(camera, mouse, level) / _plan().cell_size).floor()
	var kind := "Ramp" if mode == "Stair" else mode
	_active = ClassDB.instantiate("LoamDungeon" + kind)
	if mode == "Stair":
		_active.set(&"steps", true)
	if _active is LoamDungeonRoom:
		_active.resource_name = "room_%d" % (_plan().rooms.size() + 1)
	begin(_plan(), [LISTS[kind]])
	var list: Array = before(LISTS[kind])
	list = list.duplicate()
	list.append(_active)
	_plan().set(LISTS[kind], list)
	_drag(camera, mouse)
	return true


func _drag(camera: Camera3D, mouse: Vector2) -> void:
	var cell := _plan().cell_size
	var last := (on_level(camera, mouse, level) / cell).floor()
	if not last.is_finite():
		return
	var size := ((last - _first_cell).abs() + Vector2.ONE) * cell
	var box := AABB(raised(last.min(_first_cell) * cell, level), raised(size, _box_of(_active).size.y))
	if _active is LoamDungeonRamp:
		_active.set(&"rises", _side_towards(last - _first_cell))
		box.size.y = maxf(snappedf(maxf(size.x, size.y) / 3.0, HEIGHT_STEP), HEIGHT_STEP)
	elif _active is LoamDungeonPit:
		box.position.y -= box.size.y
	elif _active is LoamDungeonDoorway:
		_active.set(&"opens", _way_out(box))
	_place(_active, box)


func _remove_at(camera: Camera3D, mouse: Vector2) -> bool:
	var items := _items_of(node)
	var index := under_mouse(camera, mouse, _middles(items))
	if index < 0:
		return false
	var kind := items[index].get_class().trim_prefix("LoamDungeon")
	begin(_plan(), [LISTS[kind]])
	var list: Array = before(LISTS[kind])
	list = list.duplicate()
	list.erase(items[index])
	_plan().set(LISTS[kind], list)
	commit("Remove " + kind)
	return true


func _plan() -> LoamDungeonPlan:
	return (node as LoamDungeon3D).plan


func _place(item: Resource, box: AABB) -> void:
	var cell := _plan().cell_size
	item.set(&"x", Vector2(_on_grid(box.position.x, cell), _on_grid(box.end.x, cell)))
	item.set(&"z", Vector2(_on_grid(box.position.z, cell), _on_grid(box.end.z, cell)))
	var first := box.end.y if item is LoamDungeonPit else box.position.y
	var second := box.end.y if item is LoamDungeonRamp else box.size.y
	var is_full: bool = (
		item is LoamDungeonPillar and is_equal_approx(second, FULL_PILLAR) and not item.get(&"height")
	)
	item.set(_levels_of(item)[0], _on_grid(first, 0.001))
	item.set(_levels_of(item)[1], 0.0 if is_full else _on_grid(second, 0.001))


## The two properties that give its bottom and its top.
static func _levels_of(item: Resource) -> Array[StringName]:
	if item is LoamDungeonRamp:
		return [&"from", &"to"]
	return [&"floor", &"depth" if item is LoamDungeonPit else &"height"]


## Dividing last gives the number that a person would have typed.
static func _on_grid(metres: float, step: float) -> float:
	return roundf(snappedf(metres, step) * 1e6) / 1e6


## The side of a doorway that faces away from the one room that it touches, or nothing.
func _way_out(doorway: AABB) -> String:
	var sides := PackedStringArray()
	for room in _plan().rooms:
		if room and _box_of(room).intersects(doorway.grow(0.001)):
			var box := _box_of(room)
			var beyond := (doorway.end - box.end).maxf(0.0) + (doorway.position - box.position).minf(0.0)
			sides.append(_side_towards(Vector2(beyond.x, beyond.z)))
	return sides[0] if sides.size() == 1 else ""


static func _side_towards(way: Vector2) -> String:
	var axis := way.abs().max_axis_index()
	return ("-" if way[axis] < 0.0 else "+") + "xz"[axis]


static func _items_of(dungeon: Node3D) -> Array[Resource]:
	var plan := (dungeon as LoamDungeon3D).plan
	var items: Array[Resource] = []
	for list: Array in [plan.rooms, plan.doorways, plan.ramps, plan.pillars, plan.pits] if plan else []:
		items.append_array(list.filter(func(item: Resource) -> bool: return item != null))
	return items


static func _box_of(item: Resource) -> AABB:
	var x: Vector2 = item.get(&"x")
	var z: Vector2 = item.get(&"z")
	var bottom: float = item.get(_levels_of(item)[0])
	var height: float = item.get(_levels_of(item)[1])
	if item is LoamDungeonRamp:
		height -= bottom
	elif item is LoamDungeonPit:
		height = -height
	elif item is LoamDungeonPillar and height == 0.0:
		height = FULL_PILLAR
	return AABB(Vector3(x[0], bottom, z[0]), Vector3(x[1] - x[0], height, z[1] - z[0])).abs()


## Its floor, or a ramp's slope. The active item shows its whole block.
func _outline(item: Resource, box: AABB) -> PackedVector3Array:
	var corners: Array[int] = [0, 1, 1, 5, 5, 4, 4, 0]
	var ramp := item as LoamDungeonRamp
	if ramp:
		var is_high := func(corner: int) -> bool:
			return (corner & (4 if ramp.rises[1] == "x" else 1) > 0) == (ramp.rises[0] == "+")
		corners.append_array(
			corners.map(func(corner: int) -> int: return corner + (2 if is_high.call(corner) else 0))
		)
	if item == _active:
		corners.append_array([2, 3, 3, 7, 7, 6, 6, 2, 0, 2, 1, 3, 4, 6, 5, 7])
	return PackedVector3Array(corners.map(box.get_endpoint))


static func _middle(box: AABB) -> Vector3:
	return box.position + box.size * Vector3(0.5, 0.0, 0.5)


static func _middles(items: Array[Resource]) -> PackedVector3Array:
	return PackedVector3Array(items.map(func(item: Resource) -> Vector3: return _middle(_box_of(item))))


## In the order of `Grip`.
static func _grips(box: AABB) -> PackedVector3Array:
	var across := Vector3.RIGHT * (box.size.x / 2.0 + STAND_OFF)
	var along := Vector3.BACK * (box.size.z / 2.0 + STAND_OFF)
	var middle := _middle(box)
	return [middle - across, middle + across, middle - along, middle + along, box.end, box.position]
