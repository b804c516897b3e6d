extends RefCounted
## Loam's pathfinding and Godot's, on one level and between the same places.

const Arena := preload("baselines/arena.gd")
const Levels := preload("route_levels.gd")
const PLACES := 1000
const QUERIES := 300
const SPEED := 3.0
const TICKS := 300
const WARM_TICKS := 60

var faces := Levels.level_faces()
var bake_usec := 0
## The total length of each side's paths, and how far each side's walkers went on average.
var lengths := Vector2.ZERO
var walked := Vector2.ZERO
## Places that Godot's navigation mesh joins to each other.
var places := PackedVector3Array()

var _tree: SceneTree
var _level: Node3D
var _map: RID
## It stays, since Loam keeps no tiles for a world that has no character.
var _asker := LoamCharacter3D.new()


## The slowest tick in milliseconds, and the ticks, until a walker has its first route. A door nearby opens
## and shuts meanwhile. It frees the level.
static func first_route(tree: SceneTree, level: Node3D, from: Vector3, to: Vector3, door: Vector3) -> Vector2:
	var walker := _add_body(level, LoamCharacter3D.new(), from) as LoamCharacter3D
	var leaf := StaticBody3D.new()
	var result := Vector2.ZERO
	Arena.add_body(level, leaf, BoxShape3D.new(), door)
	if not level.is_inside_tree():
		tree.root.add_child(level)
	for tick in WARM_TICKS:
		await tree.physics_frame
	walker.steer(LoamSteering.ARRIVE, to)
	while walker.get_current_path().is_empty() and result.y < 6000:
		var start := Time.get_ticks_usec()
		leaf.collision_layer = int(int(result.y) % 60 < 30)
		await tree.physics_frame
		result = Vector2(maxf(result.x, (Time.get_ticks_usec() - start) / 1000.0), result.y + 1)
	assert(result.y < 6000 and walker.is_reachable(to), "no route was found")
	level.free()
	return result


static func _add_body(level: Node3D, body: CharacterBody3D, feet: Vector3) -> CharacterBody3D:
	var capsule := CapsuleShape3D.new()
	capsule.radius = 0.4
	capsule.height = 1.8
	body.collision_layer = 2
	Arena.add_body(level, body, capsule, feet + Vector3.UP * 0.92)
	return body


static func _length_of(path: PackedVector3Array) -> float:
	var total := 0.0
	for index in path.size() - 1:
		total += Vector2(path[index].x - path[index + 1].x, path[index].z - path[index + 1].z).length()
	return total


## Await it.
func set_up(tree: SceneTree) -> void:
	var region := NavigationRegion3D.new()
	var start := Time.get_ticks_usec()
	region.navigation_mesh = Levels.bake(faces)
	bake_usec = Time.get_ticks_usec() - start
	_tree = tree
	_level = Levels.of_faces(faces)
	_map = tree.root.world_3d.navigation_map
	NavigationServer3D.map_set_cell_size(_map, region.navigation_mesh.cell_size)
	NavigationServer3D.map_set_cell_height(_map, region.navigation_mesh.cell_height)
	_level.add_child(region)
	tree.root.add_child(_level)
	while NavigationServer3D.map_get_random_point(_map, 1, true) == Vector3.ZERO:
		await tree.physics_frame
	seed(1)
	# Roofs are islands of the mesh. The floor is the part that has the longest ways.
	var hub := Vector3.ZERO
	var most := 0.0
	for trial in 200:
		var ends: Array[Vector3] = [_random_place(), _random_place()]
		var path := NavigationServer3D.map_get_path(_map, ends[0], ends[1], true)
		if _length_of(path) > most:
			most = _length_of(path)
			hub = path[0]
	while places.size() < PLACES:
		var place := _random_place()
		if NavigationServer3D.map_get_path(_map, hub, place, true)[-1].distance_to(place) < 0.01:
			places.append(place)
	_asker.steering = LoamSteering.new()
	_asker.steering.can_jump = false
	_asker.steering.max_drop_height = 0.0
	_add_body(_level, _asker, places[0])
	for tick in WARM_TICKS:
		await tree.physics_frame
	# This builds the tiles. None of these goals is timed later.
	for index in range(PLACES - QUERIES - 100, PLACES - QUERIES - 1):
		_asker.find_path(places[index])


func tear_down() -> void:
	_level.free()


## The microseconds of a query. No two have the same goal.
func query(is_loam: bool, turn: Array[int]) -> float:
	var usec := 0
	for index in QUERIES:
		var from := places[index]
		var to := places[(turn[int(is_loam)] * QUERIES + index + PLACES - 1 - QUERIES) % PLACES]
		_asker.position = from + Vector3.UP * 0.92
		var start := Time.get_ticks_usec()
		var path := (
			_asker.find_path(to, true) if is_loam else NavigationServer3D.map_get_path(_map, from, to, true)
		)
		usec += Time.get_ticks_usec() - start
		lengths[int(not is_loam)] += _length_of(path)
	turn[int(is_loam)] += 1
	return float(usec) / QUERIES


## Await it. The mean microseconds of a tick from the order on. Each walker is sent to a place of its own.
func walk(is_loam: bool) -> float:
	var bodies: Array[CharacterBody3D] = []
	var agents: Array[NavigationAgent3D] = []
	for place in places:
		bodies.append(_add_body(_level, LoamCharacter3D.new() if is_loam else CharacterBody3D.new(), place))
	await _tree.physics_frame
	var start := Time.get_ticks_usec()
	for index in PLACES:
		if is_loam:
			(bodies[index] as LoamCharacter3D).steer(LoamSteering.ARRIVE, places[PLACES - 1 - index])
		else:
			agents.append(_add_agent(bodies[index], places[PLACES - 1 - index]))
	for tick in TICKS:
		for index in agents.size():
			var way := agents[index].get_next_path_position() - bodies[index].global_position
			agents[index].velocity = Vector3(way.x, 0.0, way.z).normalized() * SPEED
		await _tree.physics_frame
	var usec := float(Time.get_ticks_usec() - start) / TICKS
	walked[int(not is_loam)] = 0.0
	for index in PLACES:
		walked[int(not is_loam)] += bodies[index].position.distance_to(places[index]) / PLACES
		bodies[index].free()
	return usec


func _random_place() -> Vector3:
	return NavigationServer3D.map_get_random_point(_map, 1, true)


## It avoids the others, as Loam's walkers do.
func _add_agent(body: CharacterBody3D, goal: Vector3) -> NavigationAgent3D:
	var agent := NavigationAgent3D.new()
	agent.radius = 0.4
	agent.max_speed = SPEED
	agent.neighbor_distance = 4.0
	agent.path_height_offset = -0.9
	agent.avoidance_enabled = true
	body.add_child(agent)
	agent.target_position = goal
	agent.velocity_computed.connect(_move.bind(body))
	return agent


func _move(velocity: Vector3, body: CharacterBody3D) -> void:
	body.velocity = Vector3(velocity.x, 0.0 if body.is_on_floor() else body.velocity.y - 0.163, velocity.z)
	body.move_and_slide()
