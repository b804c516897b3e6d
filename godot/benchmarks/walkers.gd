extends RefCounted
## Loam's side of `baselines/characters.gd`: the same arena, capsules, starts, layers and walks.

const Arena := preload("baselines/arena.gd")
const Stock := preload("baselines/characters.gd")
const Ticks := preload("baselines/ticks.gd")

## Shows that the bodies of the last run really walked.
var stats: Dictionary = {}

var _bodies: Array[LoamCharacter3D] = []
var _walks := PackedVector3Array()


## Await it. Returns the median microseconds of a physics tick, Jolt's step included.
func run(tree: SceneTree, count: int = 1000, ticks: int = 60, mask: int = 1) -> int:
	var arena := Arena.new()
	var holder := arena.build(tree.root)
	var capsule := CapsuleShape3D.new()
	capsule.radius = 0.4
	capsule.height = 1.8
	var starts := arena.open_points(count)
	_bodies.clear()
	_walks.clear()
	for i in count:
		var body := LoamCharacter3D.new()
		body.collision_layer = 2
		body.collision_mask = mask
		Arena.add_body(holder, body, capsule, starts[i] + Vector3.UP)
		_bodies.append(body)
		_walks.append(Vector3.FORWARD.rotated(Vector3.UP, i * 2.4) * Stock.SPEED)

	await Ticks.median_usec(tree, Stock.SETTLE_TICKS, _step)
	var usec := await Ticks.median_usec(tree, ticks, _step)

	var grounded := 0
	var sunk := 0
	var walked := 0.0
	for i in count:
		var at := _bodies[i].position
		grounded += int(_bodies[i].is_grounded())
		sunk += int(at.y < arena.ground(at.x, at.z).y)
		walked += Vector2(at.x - starts[i].x, at.z - starts[i].z).length()
	var seconds := float(Stock.SETTLE_TICKS + ticks) / Engine.physics_ticks_per_second
	stats = {"grounded": grounded, "sunk": sunk, "mean_speed": snappedf(walked / count / seconds, 0.01)}
	holder.free()
	return usec


# The velocity would hold by itself, but a game's scripts set it on every tick.
func _step() -> void:
	for i in _bodies.size():
		_bodies[i].desired_velocity = _walks[i]
