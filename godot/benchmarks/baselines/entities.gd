extends RefCounted
## An ECS in typed GDScript, built for speed. Each field is a packed array by slot, each slot has a mask of
## its components, an id carries a generation, and a query's result is kept until an entity changes.

const PLACE := 1
const MOTION := 2
const FROZEN := 4
const ALIVE := 8

var positions := PackedVector3Array()
var velocities := PackedVector3Array()

var _masks := PackedInt32Array()
var _ids := PackedInt64Array()
var _free := PackedInt32Array()
var _results: Dictionary[Vector2i, PackedInt64Array] = {}


func spawn(position: Vector3, velocity: Vector3) -> int:
	var slot := _ids.size()
	if _free:
		slot = _free[-1]
		_free.resize(_free.size() - 1)
	else:
		_grow(1)
		_ids[slot] = slot
	_masks[slot] = ALIVE | PLACE | MOTION
	positions[slot] = position
	velocities[slot] = velocity
	_results.clear()
	return _ids[slot]


## They take new slots, so their values can be copied whole.
func spawn_many(new_positions: PackedVector3Array, new_velocities: PackedVector3Array) -> PackedInt64Array:
	var start := _ids.size()
	var masks := PackedInt32Array()
	masks.resize(new_positions.size())
	masks.fill(ALIVE | PLACE | MOTION)
	_masks.append_array(masks)
	positions.append_array(new_positions)
	velocities.append_array(new_velocities)
	_ids.resize(_masks.size())
	for slot in range(start, _ids.size()):
		_ids[slot] = slot
	_results.clear()
	return _ids.slice(start)


func despawn(id: int) -> void:
	var slot := id & 0xffffffff
	if _ids[slot] == id:
		_masks[slot] = 0
		_ids[slot] += 1 << 32
		_free.append(slot)
		_results.clear()


func add_tag(id: int, tag: int) -> void:
	_masks[id & 0xffffffff] |= tag
	_results.clear()


func query(all: int, none: int) -> PackedInt64Array:
	var key := Vector2i(all, none)
	if key not in _results:
		var found := PackedInt64Array()
		found.resize(_ids.size())
		var count := 0
		var wanted := all | ALIVE
		var tested := wanted | none
		for slot in _masks.size():
			if _masks[slot] & tested == wanted:
				found[count] = _ids[slot]
				count += 1
		found.resize(count)
		_results[key] = found
	return _results[key]


func move(delta: float) -> void:
	for id in query(PLACE | MOTION, FROZEN):
		var slot := id & 0xffffffff
		positions[slot] += velocities[slot] * delta


func _grow(count: int) -> void:
	var size := _ids.size() + count
	_masks.resize(size)
	_ids.resize(size)
	positions.resize(size)
	velocities.resize(size)
