extends RefCounted
## Capsules that each have a controller script, on Loam's bodies or on stock ones, in the characters' arena.

const Arena := preload("baselines/arena.gd")
const Stock := preload("baselines/characters.gd")
const Ticks := preload("baselines/ticks.gd")
## Godot's script template, with a fixed direction for its input.
const CONTROLLER := """extends %s
var walk := Vector3.ZERO
func _physics_process(delta: float) -> void:
	if not is_on_floor():
		velocity += get_gravity() * delta
	velocity.x = walk.x
	velocity.z = walk.z
	move_and_slide()
"""

## Shows that the bodies of the last run really walked.
var stats: Dictionary = {}


## Await it. Returns the median microseconds of a physics tick, Jolt's step included.
func run(tree: SceneTree, base: String, count: int = 1000, ticks: int = 60) -> int:
	var arena := Arena.new()
	var holder := arena.build(tree.root)
	var script := GDScript.new()
	script.source_code = CONTROLLER % base
	script.reload()
	var capsule := CapsuleShape3D.new()
	capsule.radius = 0.4
	capsule.height = 1.8
	var starts := arena.open_points(count)
	var bodies: Array[CharacterBody3D] = []
	for i in count:
		var body: CharacterBody3D = script.new()
		body.collision_layer = 2
		body.set(&"walk", Vector3.FORWARD.rotated(Vector3.UP, i * 2.4) * Stock.SPEED)
		Arena.add_body(holder, body, capsule, starts[i] + Vector3.UP)
		bodies.append(body)

	await Ticks.median_usec(tree, Stock.SETTLE_TICKS, func() -> void: pass)
	var usec := await Ticks.median_usec(tree, ticks, func() -> void: pass)

	var grounded := 0
	var walked := 0.0
	for i in count:
		var is_on_floor: bool = bodies[i].call(&"is_on_floor")
		grounded += int(is_on_floor)
		walked += (bodies[i].position - starts[i]).slide(Vector3.UP).length()
	var seconds := float(Stock.SETTLE_TICKS + ticks) / Engine.physics_ticks_per_second
	stats = {"grounded": grounded, "mean_speed": snappedf(walked / count / seconds, 0.01)}
	holder.free()
	return usec
