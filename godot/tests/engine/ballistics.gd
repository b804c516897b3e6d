extends "../support/saves.gd"
## Shots that fall, home, pierce, bounce and have a radius.

var shots
var hits = []


func gun(settings):
	shots = add(made(LoamProjectiles3D.new(), settings))
	shots.hit.connect(func(target, point, _normal, _damage, _by): hits.append([target, point]))
	return shots


func dummy(place, size = Vector3.ONE):
	return add(Props.box(place, size, Props.script(VICTIM % "StaticBody3D").new()))


func test_a_falling_shot_lands_on_its_parabola_whether_time_runs_or_jumps():
	add(Props.ground())
	gun({"gravity_scale": 1})
	await ticks(2)
	for jumps in [false, true]:
		shots.fire(Vector3(0, 4.9, 0), Vector3(10, 0, 0), 99, 1)
		skip(60 if jumps else 0)
		await ticks(1 if jumps else 70)
		check_near(hits.pop_back()[1], Vector3(10, 0, 0), 0.05)


func test_a_homing_shot_turns_to_its_target_and_goes_on_doing_so_after_a_load():
	var target = keep(dummy(Vector3(10, 0, -20)), "target")
	keep(gun({"homing_degrees_per_second": 90}), "shots")
	shots.fire(Vector3.ZERO, Vector3.FORWARD * 20, 99, 1, null, target)
	shots.fire(Vector3.ZERO, Vector3.FORWARD * 20, 99, 2)
	await ticks(5)
	save()
	restore()
	await ticks(90)
	check_equal(target.taken, [1.0])


func test_a_piercing_shot_hurts_each_once_and_stops_at_a_wall():
	var row = [2, 5, 8, 11].map(func(z): return dummy(Vector3(0, 0, -z), Vector3(1, 1, 2)))
	gun({"pierce_count": 2}).fire(Vector3.ZERO, Vector3.FORWARD * 20, 99, 1)
	await ticks(50)
	check_equal(row.map(func(it): return it.taken.size()), [1, 1, 1, 0])
	add(Props.box(Vector3(0, 0, -3.5), Vector3(1, 1, 0.1)))
	await ticks(2)
	shots.fire(Vector3.ZERO, Vector3.FORWARD * 900, 99, 1)
	await ticks(2)
	check_equal(row.map(func(it): return it.taken.size()), [2, 1, 1, 0])


func test_a_shot_bounces_off_the_floor_into_its_victim():
	add(Props.ground())
	var victim = dummy(Vector3(6, 3, 0))
	var bounces = []
	gun({"bounce_count": 1}).bounced.connect(func(_target, point, _normal): bounces.append(point))
	await ticks(2)
	shots.fire(Vector3(0, 3, 0), Vector3(20, -20, 0), 99, 1)
	await ticks(40)
	check_near(bounces[0], Vector3(3, 0, 0), 0.02)
	check_equal([victim.taken, bounces.size()], [[1.0], 1])


func test_a_radius_catches_what_a_point_misses():
	var victims = [dummy(Vector3(0.9, 0, -5)), player(Vector3(10.8, -1, -5), "LoamCharacter3D")]
	victims[1].process_mode = Node.PROCESS_MODE_ALWAYS
	add(Props.box(Vector3(10, -1.5, -5), Vector3(4, 1, 4)))
	await ticks(2)
	for radius in [0.0, 0.3, 0.5]:
		gun({"radius": radius})
		for x in [0, 10]:
			shots.fire(Vector3(x, 0, 0), Vector3.FORWARD * 200, 20, 1 + radius)
	await ticks(10)
	check_equal(victims.map(func(it): return it.taken), [[1.5], [1.5]])
