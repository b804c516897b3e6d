extends SceneTree
## Drops balls that never sleep on a square of the default terrain, with no camera, and prints what they cost
## as JSON. It is a process of its own, since freed memory would hide what the next case takes.
##
##   godot --headless --path godot --fixed-fps 60 -s benchmarks/bodies.gd -- loam|stock COUNT METRES

const Ticks := preload("baselines/ticks.gd")
const TICKS := 300

var _terrain := LoamTerrain3D.new()


static func resident_bytes() -> int:
	var output: Array[String] = []
	OS.execute("ps", ["-o", "rss=", "-p", str(OS.get_process_id())], output)
	return output[0].strip_edges().to_int() * 1024


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	var width := arguments[2].to_int()
	var is_stock := arguments[0] == "stock"
	# With no camera it draws round the origin, which is no part of this job.
	_terrain.view_distance = 16.0
	await process_frame
	var before := resident_bytes()
	var start := Time.get_ticks_usec()
	if is_stock:
		root.add_child(_height_map(width))
	else:
		root.add_child(_terrain)
	var balls := _drop(arguments[1].to_int(), width)
	await physics_frame
	await physics_frame
	var set_up := Time.get_ticks_usec() - start
	var tick := await Ticks.median_usec(self, TICKS, func() -> void: pass)
	var bytes := resident_bytes() - before
	print(
		JSON.stringify(
			{"tick": tick, "set_up": set_up, "bytes": bytes, "lost": balls.filter(_is_lost).size()}
		)
	)
	_terrain.free()
	quit()


## The same land as one of Godot's own shapes, with room for the balls to roll.
func _height_map(width: int) -> StaticBody3D:
	var shape := HeightMapShape3D.new()
	shape.map_width = width + 129
	shape.map_depth = shape.map_width
	var size := Vector2i.ONE * shape.map_width
	shape.map_data = _terrain.sample_heights(Vector2i(-0.5 * (size - Vector2i.ONE)), size)
	return _with_shape(StaticBody3D.new(), shape)


func _drop(count: int, width: int) -> Array[RigidBody3D]:
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var shape := SphereShape3D.new()
	var balls: Array[RigidBody3D] = []
	for index in count:
		var ball: RigidBody3D = _with_shape(RigidBody3D.new(), shape)
		var place := (Vector2(random.randf(), random.randf()) - Vector2.ONE / 2.0) * width
		ball.position = Vector3(place.x, _terrain.height_at(place.x, place.y) + 2.0, place.y)
		ball.can_sleep = false
		root.add_child(ball)
		balls.append(ball)
	return balls


func _with_shape(body: PhysicsBody3D, shape: Shape3D) -> PhysicsBody3D:
	var collider := CollisionShape3D.new()
	collider.shape = shape
	body.add_child(collider)
	return body


func _is_lost(ball: RigidBody3D) -> bool:
	return ball.position.y < _terrain.height_at(ball.position.x, ball.position.z) - 0.5
