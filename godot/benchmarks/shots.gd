extends RefCounted
## The shots of `baselines/projectiles.gd`, fired by Loam. Each is fired again as soon as it has ended.

const Arena := preload("baselines/arena.gd")
const Stock := preload("baselines/projectiles.gd")
const Ticks := preload("baselines/ticks.gd")

var stats: Dictionary = {}

var _shots: LoamProjectiles3D
var _muzzles := PackedVector3Array()
var _velocities := PackedVector3Array()
## The shots that end on each tick. A shot's damage is its index, so that a hit can name it.
var _ending: Array[Array] = []
var _ends := PackedInt32Array()
var _tick: int
var _hits: int


## Await it. Returns the median microseconds a physics tick.
func run(tree: SceneTree, count: int = 5000, ticks: int = 120) -> int:
	var arena := Arena.new()
	var holder := arena.build(tree.root)
	_shots = LoamProjectiles3D.new()
	_shots.hit.connect(_count_hit)
	holder.add_child(_shots)
	_muzzles = arena.open_points(count)
	_velocities.resize(count)
	_ends.resize(count)
	_ending.assign(range(ticks + Stock.LIFETIME + 2).map(func(_index: int) -> Array: return []))
	_tick = 0
	_hits = 0
	for index in count:
		_muzzles[index] += Vector3(0.0, 1.5, 0.0)
		_velocities[index] = Vector3.FORWARD.rotated(Vector3.UP, index * 2.4) * Stock.STRIDE * 60.0
		_end_at(index, 0)
	var microseconds := await Ticks.median_usec(tree, ticks, _step)
	stats = {"hits": _hits}
	holder.free()
	return microseconds


func _step() -> void:
	for index: int in _ending[_tick]:
		if _ends[index] == _tick:
			_shots.fire(_muzzles[index], _velocities[index], Stock.STRIDE * Stock.LIFETIME - 0.001, index)
			_end_at(index, _tick + Stock.LIFETIME)
	_tick += 1


func _end_at(index: int, tick: int) -> void:
	_ends[index] = tick
	_ending[tick].append(index)


func _count_hit(_target: Node, _point: Vector3, _normal: Vector3, damage: float, _shooter: Node3D) -> void:
	_hits += 1
	_end_at(int(damage), _tick)
