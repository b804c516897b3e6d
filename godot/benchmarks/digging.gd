extends RefCounted
## Digs in the default world, with its grass and scatter, beside a character and a camera.

const TICKS := 300
const RADIUS := 8.0
const QUERIES := 100_000
const FAR_TILES := 10_000


## The median and the 99th percentile of a whole headless frame, in milliseconds.
static func frames(tree: SceneTree, is_digging: bool) -> Vector2:
	var terrain := LoamTerrain3D.new()
	var camera := Camera3D.new()
	var walker := LoamCharacter3D.new()
	terrain.add_child(LoamGrass3D.new())
	terrain.add_child(LoamScatter3D.new())
	walker.position = terrain.nearest_dry_ground(0, 0)
	camera.position = walker.position + Vector3.UP * 5.0
	terrain.add_child(camera)
	terrain.add_child(walker)
	tree.root.add_child(terrain)
	terrain.finish_loading()
	var times := PackedFloat64Array()
	for tick in TICKS:
		# As in a game, the workers have the rest of each sixtieth of a second.
		OS.delay_msec(maxi(16 - int(times[-1]), 0) if times else 0)
		var start := Time.get_ticks_usec()
		if is_digging:
			terrain.sculpt(
				camera.position + Vector3.RIGHT.rotated(Vector3.UP, tick * 0.1) * 12.0, RADIUS, -0.05
			)
		await tree.physics_frame
		times.append((Time.get_ticks_usec() - start) / 1000.0)
	terrain.free()
	times.sort()
	return Vector2(times[int(TICKS * 0.5)], times[int(TICKS * 0.99)])


## With one edit at the origin, and perhaps many elsewhere.
static func edited(far_tiles: int) -> LoamTerrain3D:
	var terrain := LoamTerrain3D.new()
	terrain.sculpt(Vector3.ZERO, RADIUS, 1.0)
	for index in far_tiles:
		terrain.sculpt(Vector3(2064 + 32 * (index % 100), 0.0, 16.0 + 32.0 * floorf(index / 100.0)), 2.0, 1.0)
	return terrain


## In microseconds.
static func query(terrain: LoamTerrain3D) -> float:
	var start := Time.get_ticks_usec()
	for index in QUERIES:
		terrain.height_at(index * 0.003, index * 0.001)
	return Time.get_ticks_usec() - start
