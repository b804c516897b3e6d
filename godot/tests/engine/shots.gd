extends "../support/ai.gd"
## `LoamProjectiles3D`.

const CHEST := Vector3(0, 1, 0)

var shots
var hits = []


func gun():
	shots = add(LoamProjectiles3D.new())
	shots.hit.connect(func(target, point, normal, _damage, _by): hits.append([target, point, normal]))
	return shots


func wall(z, thickness = 0.01, type = "StaticBody3D"):
	var body = ClassDB.instantiate(type)
	body.set_script(Props.script(VICTIM % type))
	return add(Props.box(Vector3(0, 0, z), Vector3(40, 40, thickness), body))


func test_a_1_cm_wall_stops_every_shot_at_1000_metres_a_second():
	var thin = wall(-50)
	var behind = wall(-51)
	gun()
	for index in 200:
		shots.fire(Vector3(0, 0, index * 0.0833), Vector3(0, 0, -1000), 500, 2)
	await ticks(8)
	check_equal([thin.taken.size(), behind.taken, shots.get_shot_count()], [200, [], 0])
	check_near(hits[0][1], Vector3(0, 0, -49.995), 0.002)
	check_near(hits[0][2], Vector3.BACK, 0.001)


func test_it_ends_at_its_range_exactly():
	var target = wall(-10)
	gun().fire(Vector3.ZERO, Vector3(0, 0, -100), 9.98, 1)
	shots.fire(Vector3.ZERO, Vector3(0, 0, -100), 10.01, 2)
	await ticks(10)
	check_equal([target.taken, shots.get_shot_count()], [[2.0], 0])


func test_it_skips_its_shooter_and_all_that_is_part_of_it_but_another_shot_does_not():
	var shooter = player(Vector3.ZERO, "LoamCharacter3D")
	var muzzle = add(Node3D.new(), shooter)
	add(Props.box(CHEST + Vector3.FORWARD, Vector3.ONE * 0.3, LoamHitbox3D.new()), shooter)
	var target = wall(-5)
	await ticks(2)
	gun().fire(CHEST, Vector3(0, 0, -30), 20, 1, shooter)
	shots.fire(CHEST + Vector3.BACK * 3, Vector3(0, 0, -30), 20, 2, shooter)
	shots.fire(CHEST + Vector3.BACK * 3, Vector3(0, 0, -30), 20, 3)
	await ticks(20)
	check_equal([target.taken, shooter.taken], [[1.0, 2.0], [3.0]])
	shots.fire(CHEST, Vector3(0, 0, 30), 20, 4, muzzle)
	await ticks(5)
	check_equal(shooter.taken, [3.0], "what its own gun did to it")


func test_a_muzzle_through_a_wall_or_inside_it_hits_that_wall():
	var near = wall(-0.6, 0.1)
	var far = wall(-5)
	var shooter = player(Vector3.ZERO, "LoamCharacter3D")
	var bare = player(Vector3.ZERO)
	await ticks(2)
	gun().fire(Vector3(0, 1.5, -0.9), Vector3(0, 0, -28), 20, 1, shooter)
	shots.fire(Vector3(0, 1.5, -0.6), Vector3(0, 0, -28), 20, 2)
	shooter.free()
	shots.fire(Vector3(0, 1.5, -0.9), Vector3(0, 0, -28), 20, 3, bare)
	await ticks(20)
	near.taken.sort()
	check_equal([near.taken, far.taken], [[1.0, 2.0, 3.0], []])


func test_a_muzzle_over_a_low_wall_or_far_from_its_shooter_is_free():
	add(Props.ground())
	add(Props.box(Vector3(0, 0.7, -0.55), Vector3(4, 1.4, 0.2)))
	var far = wall(-9)
	var shooter = player(Vector3.ZERO, "LoamCharacter3D")
	await ticks(2)
	gun().fire(Vector3(0, 1.5, -0.8), Vector3(0, 0, -28), 20, 1, shooter)
	shots.fire(Vector3(0, 0.5, -6), Vector3(0, 0, -28), 20, 2, shooter)
	await ticks(25)
	check_equal(far.taken, [2.0, 1.0])


func test_it_passes_triggers_and_other_layers_but_ends_at_a_hitbox():
	add(Props.box(Vector3.ZERO, Vector3.ONE * 30, Area3D.new()))
	wall(-2).collision_layer = 2
	var dummy = add(Node3D.new())
	var health = add(LoamHealth.new(), dummy)
	add(
		Props.box(Vector3(0, 0, -5), Vector3.ONE, made(LoamHitbox3D.new(), {"damage_taken_multiplier": 3})),
		dummy
	)
	await ticks(2)
	gun().collision_mask = 1
	shots.fire(Vector3.ZERO, Vector3(0, 0, -60), 20, 5)
	await ticks(10)
	check_equal([health.health, hits.size()], [85.0, 1])


func test_it_ends_at_the_nearer_of_an_agent_and_a_wall():
	var crowd = LoamCrowd3D.new()
	crowd.set_script(Props.script(VICTIM % "LoamCrowd3D"))
	var struck = []
	add(crowd).agent_hit.connect(func(id, damage): struck.append([id, damage]))
	crowd.add_agents([Vector3(0, 0, -9), Vector3(0, 0, -4), Vector3(5, 0, -9)])
	var between = wall(-7)
	gun().fire(CHEST, Vector3(0, 0, -1000), 50, 1)
	shots.fire(CHEST + Vector3.RIGHT * 5, Vector3(0, 0, -1000), 50, 2)
	await ticks(3)
	check_equal([struck, crowd.taken, between.taken], [[[1, 1.0]], [1.0], [2.0]])
	check_near(hits[0][1], Vector3(0, 1, -3.5), 0.01)


func test_hills_stop_it_beyond_where_the_terrain_is_solid():
	var terrain = add(Props.terrain())
	terrain.finish_loading()
	for x in [3, 40, 700]:
		gun().fire(Vector3(x, terrain.height_at(x, 5) + 9, 5), Vector3(20, -100, 0), 200, 1)
	await ticks(60)
	check_equal(hits.map(func(hit): return hit[0]), [terrain, terrain, terrain])
	for hit in hits:
		check_near(hit[1].y, terrain.height_at(hit[1].x, hit[1].z), 0.03)


func test_a_great_volley_hits_just_what_its_shots_would_one_by_one():
	add(Props.terrain()).finish_loading()
	add(Props.box(Vector3.ZERO, Vector3.ONE * 90, Area3D.new()))
	add(made(LoamCrowd3D.new(), {"process_mode": Node.PROCESS_MODE_DISABLED, "agent_radius": 4})).add_agent(
		Vector3(9, 20, 0)
	)
	var dice = RandomNumberGenerator.new()
	dice.seed = 8
	var ways = range(1200).map(
		func(_index): return Vector3(dice.randfn(), dice.randfn(), dice.randfn()).normalized()
	)
	var found = {1200: {}, 200: {}}
	for size in found:
		for first in range(0, 1200, size):
			gun().hit.connect(func(target, point, _normal, index, _by): found[size][index] = [target, point])
			for index in range(first, first + size):
				shots.fire(Vector3(0, 25, 0), ways[index] * 300, 150, index)
	await ticks(2)
	wall(-20)
	await ticks(32)
	var targets = {}
	for hit in found[200].values():
		targets[hit[0]] = true
	check(found[1200] == found[200] and targets.size() == 3, str(targets))


func test_ground_that_changes_under_a_volley_stops_it_at_once():
	var changes = [
		func(ground): ground.position.y = 5,
		func(ground): ground.get_node("Shape").position.y = 5,
		func(ground): ground.get_node("Shape").shape.map_data = [5, 5, 5, 5],
	]
	for change in changes:
		var ground = add(Props.with_shape(StaticBody3D.new(), HeightMapShape3D.new()))
		hits.clear()
		gun().fire(Vector3.UP, Vector3.DOWN * 30, 20, 1)
		for index in 300:
			shots.fire(Vector3.UP * 9, Vector3.DOWN * 30, 20, 1)
		await ticks(6)
		change.call(ground)
		await ticks(6)
		check_equal(hits.size(), 301)
		check_near(hits[-1][1].y, 5.0, 0.01)
		ground.free()


func test_it_flies_on_the_clock():
	GameClock.auto_advance = false
	gun().fire(Vector3.ZERO, Vector3(10, 0, 0), 100, 1)
	await ticks(5)
	check_equal(shots.get_positions()[0], Vector3.ZERO)
	GameClock.total_seconds = 90000
	skip(2)
	await ticks(2)
	check_near(shots.get_positions()[0].x, 20.0, 0.001)
	GameClock.auto_advance = true
	GameClock.time_scale *= 3
	await ticks(20)
	check_near(shots.get_positions()[0].x, 30.0, 0.01)


func test_a_brain_dodges_it_and_learns_where_a_hit_came_from():
	add(Props.ground())
	var brain = monster(Vector3.ZERO, {"target_group": &"nobody"})
	var health = add(LoamHealth.new(), brain.get_parent())
	var sniper = player(Vector3(0, 0, 30))
	await ticks(5)
	gun().fire(CHEST + Vector3.BACK * 30, Vector3(0, 0, -900), 50, 5, sniper)
	await ticks(6)
	check_equal([health.health, brain.wounds, brain.last_seen_position], [95.0, 5.0, sniper.position])
	var wary = monster(Vector3(9, 0, 0))
	await ticks(3)
	shots.fire(Vector3(9, 1, -15), Vector3(0, 0, 15), 50, 5)
	await ticks(4)
	check_equal(wary.state, LoamBrain3D.STATE_EVADING)


func test_a_handler_may_fire_clear_and_free():
	var target = wall(-1)
	gun()
	for index in 3:
		shots.fire(Vector3.ZERO, Vector3(0, 0, -100), 20, 1)
	var wreck = func(_target, _point, _normal, _damage, _by):
		shots.clear()
		shots.fire(Vector3.ZERO, Vector3.UP, 20, 1)
		target.free()
	shots.hit.connect(wreck, CONNECT_ONE_SHOT)
	await ticks(3)
	check_equal([hits.size(), hits[2][0], shots.get_shot_count()], [3, null, 1])


func test_a_bad_shot_is_refused_with_its_cause():
	gun()
	check_logs("position", func(): shots.fire(Vector3.INF, Vector3.UP, 1, 1))
	check_logs("speed", func(): shots.fire(Vector3.ZERO, Vector3.ZERO, 1, 1))
	check_logs("max_distance", func(): shots.fire(Vector3.ZERO, Vector3.UP, NAN, 1))
	check_logs("damage", func(): shots.fire(Vector3.ZERO, Vector3.UP, 1, -1))
	check_equal(shots.get_shot_count(), 0)
