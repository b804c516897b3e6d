extends RefCounted
## The jobs of `baselines/entities.gd`, for it and for Loam. Each returns microseconds.

const Stock := preload("baselines/entities.gd")
const DELTA := 1.0 / 64.0
const TICKS := 20
const ALL: Array[StringName] = [&"place", &"motion"]
const NONE: Array[StringName] = [&"frozen"]

## What each side's last job came to, which must be the same.
var results: Dictionary[bool, Variant] = {}

var _positions := PackedVector3Array()
var _velocities := PackedVector3Array()
## One in ten, by chance.
var _frozen := PackedInt32Array()
var _loam: LoamEntities
var _stock: Stock
var _ids := PackedInt64Array()


func _init(count: int) -> void:
	var dice := RandomNumberGenerator.new()
	dice.seed = 1
	for index in count:
		_positions.append(Vector3(dice.randf(), dice.randf(), dice.randf()) * 100.0)
		_velocities.append(Vector3(dice.randf(), dice.randf(), dice.randf()))
		if dice.randi() % 10 == 0:
			_frozen.append(index)


func spawn_many(is_loam: bool) -> float:
	_begin(is_loam)
	var start := Time.get_ticks_usec()
	_fill()
	return _end(Time.get_ticks_usec() - start)


func spawn_each(is_loam: bool) -> float:
	_begin(is_loam)
	var start := Time.get_ticks_usec()
	if is_loam:
		for index in _positions.size():
			_loam.spawn(
				{&"place": {&"position": _positions[index]}, &"motion": {&"velocity": _velocities[index]}}
			)
	else:
		for index in _positions.size():
			_stock.spawn(_positions[index], _velocities[index])
	return _end(Time.get_ticks_usec() - start)


## One entity changes before each, so that neither side can give its last answer.
func query(is_loam: bool) -> float:
	_begin(is_loam)
	_fill()
	_freeze(_frozen)
	var start := Time.get_ticks_usec()
	for tick in TICKS:
		_freeze([tick])
		_query()
	return _end(float(Time.get_ticks_usec() - start) / TICKS)


func move(is_loam: bool, has_gaps: bool = false) -> float:
	_begin(is_loam)
	_fill()
	_freeze(_frozen if has_gaps else PackedInt32Array())
	_query()
	var start := Time.get_ticks_usec()
	for tick in TICKS:
		if is_loam:
			_loam.add_column(_loam.query(ALL, NONE), &"place.position", &"motion.velocity", DELTA)
		else:
			_stock.move(DELTA)
	return _end(float(Time.get_ticks_usec() - start) / TICKS)


## The same move, by a script that reads and writes each of Loam's entities in turn.
func move_each(is_loam: bool) -> float:
	if not is_loam:
		return move(false)
	_begin(true)
	_fill()
	var start := Time.get_ticks_usec()
	for tick in TICKS:
		for id in _loam.query(ALL, NONE):
			var position: Vector3 = _loam.get_value(id, &"place.position")
			var velocity: Vector3 = _loam.get_value(id, &"motion.velocity")
			_loam.set_value(id, &"place.position", position + velocity * DELTA)
	return _end(float(Time.get_ticks_usec() - start) / TICKS)


## The microseconds of spawning, queries, moves and despawning, and the bytes that the entities took.
func whole_life(resident_bytes: Callable) -> Vector2:
	_begin(true)
	var before: float = resident_bytes.call()
	var start := Time.get_ticks_usec()
	_fill()
	_freeze(_frozen)
	for tick in TICKS:
		_freeze([tick])
		_loam.add_column(_query(), &"place.position", &"motion.velocity", DELTA)
	var elapsed := Time.get_ticks_usec() - start
	var after: float = resident_bytes.call()
	start = Time.get_ticks_usec()
	_loam.despawn_many(_ids)
	elapsed += Time.get_ticks_usec() - start
	_loam.free()
	return Vector2(elapsed, after - before)


func _begin(is_loam: bool) -> void:
	_ids = PackedInt64Array()
	_loam = LoamEntities.new() if is_loam else null
	_stock = null if is_loam else Stock.new()
	if is_loam:
		_loam.define(&"place", {&"position": Vector3.ZERO})
		_loam.define(&"motion", {&"velocity": Vector3.ZERO})
		_loam.define(&"frozen")


func _fill() -> void:
	if _loam:
		_ids = _loam.spawn_many(
			_positions.size(), {&"place": {&"position": _positions}, &"motion": {&"velocity": _velocities}}
		)
	else:
		_ids = _stock.spawn_many(_positions, _velocities)


func _freeze(indices: PackedInt32Array) -> void:
	for index in indices:
		if _loam:
			_loam.add_component(_ids[index], &"frozen")
		else:
			_stock.add_tag(_ids[index], Stock.FROZEN)


func _query() -> PackedInt64Array:
	return _loam.query(ALL, NONE) if _loam else _stock.query(Stock.PLACE | Stock.MOTION, Stock.FROZEN)


func _end(microseconds: float) -> float:
	var positions: PackedVector3Array = (
		_loam.get_column(_loam.query([]), &"place.position") if _loam else _stock.positions
	)
	results[_loam != null] = [_query().size(), positions]
	if _loam:
		_loam.free()
	return microseconds
