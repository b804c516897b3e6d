extends "../support/ai.gd"
## The playground, played with its own controls.

const Presses := preload("../support/presses.gd")

var level
var hero


func open():
	level = add(load("res://scenes/playground.tscn").instantiate())
	hero = level.get_node("Player")
	afterwards(func(): [KEY_W, KEY_F].map(Presses.key.bind(false)))
	await ticks(10)


func press(key):
	Presses.key(key, true)
	await ticks(2)
	Presses.key(key, false)


func walk_to(point, is_jumping = false):
	Presses.key(KEY_W, true)
	if is_jumping:
		press(KEY_SPACE)
	var has_arrived = func():
		hero.head.look_at(Vector3(point.x, hero.head.position.y, point.z))
		return flat_distance(hero.position, point) < 0.15
	await seconds_until(has_arrived, 5)
	Presses.key(KEY_W, false)
	await seconds_until(hero.is_grounded, 3)
	await ticks(2)


func test_crates_are_dragged_in_and_crossed_and_a_bomb_reaches_the_ledge():
	await open()
	await walk_to(Vector3(0, 0, 1.2))
	var crates = tree.get_nodes_in_group("crate").slice(1, 4)
	for index in crates.size():
		hero.head.look_at(crates[index].position)
		Presses.key(KEY_F, true)
		var is_far_enough = func(): return crates[index].position.z > -3.5 - 2.5 * index
		check(
			await seconds_until(is_far_enough, 12) < INF,
			"crate %d is at %s" % [index, crates[index].position]
		)
		Presses.key(KEY_F, false)
		await each_tick(3)
	crates.sort_custom(func(a, b): return a.position.z > b.position.z)
	await walk_to(Vector3(crates[0].position.x, 0, 0.2))
	for crate in crates:
		var height = crate.position.y
		await walk_to(crate.position, true)
		await each_tick(0.2)
		check(
			crate.position.y < height - 0.02,
			"the crate at %s does not dip under %s" % [crate.position, hero.position]
		)
	await walk_to(Vector3(hero.position.x, 0, -11), true)
	check_equal(level.goal, 1, "the goal at %s" % hero.position)
	await walk_to(Vector3(hero.position.x, 0, -16.5))
	hero.head.rotation.x = -1.5
	await press(KEY_Q)
	await seconds_until(func(): return hero.position.y > 3, 3)
	await walk_to(Vector3(hero.position.x, 0, -20))
	check_equal(level.goal, 2, "the goal at %s" % hero.position)


func test_the_pond_cannot_be_jumped_or_waded():
	await open()
	await walk_to(Vector3(0, 0, 0.1))
	await walk_to(Vector3(0, 0, -11), true)
	check_equal(level.goal, 0)


func test_the_player_is_a_ragdoll_that_flops_and_gets_up():
	await open()
	var head = hero.get_node("Dummy/Ragdoll").get_limb("Head")
	Presses.key(KEY_C, true)
	await each_tick(2)
	check(head.position.y < 0.6, "its head is %s m up" % head.position.y)
	Presses.key(KEY_C, false)
	await each_tick(2)
	check(head.position.y > 1.4, "its head is only %s m up" % head.position.y)
