extends "../support/case.gd"
## The demo's villagers, flyers and guard.


func open(scene):
	afterwards(func(): Input.mouse_mode = Input.MOUSE_MODE_VISIBLE)
	return add(load("res://scenes/%s.tscn" % scene).instantiate())


func test_eight_villagers_live_a_whole_day_dry_shod_and_on_time():
	var demo = open("demo")
	demo.get_node("Terrain/Fish").free()
	var villagers = demo.get_node("Village").find_children("", "LoamCharacter3D", false)
	var faults = {}
	var tasks = {}
	var end = GameClock.total_seconds + 24 * 3600
	Input.action_press("hurry_time")
	afterwards(func(): Input.action_release("hurry_time"))
	await ticks(2)
	check_equal([villagers.size(), GameClock.rate()], [8, 16.0])
	while GameClock.total_seconds < end:
		await ticks(10)
		for villager in villagers:
			var routine = villager.routine
			var behind = villager.position.distance_to(routine.get_point())
			tasks.get_or_add(villager.name, {})[routine.get_task()] = true
			if villager.position.y < -0.1 or behind > (8 if routine.is_walking() else 3):
				faults.get_or_add(
					villager.name, [GameClock.hour, GameClock.minute, villager.position, behind]
				)
	check_equal(faults, {}, "who waded or fell behind")
	check(tasks.values().all(func(done): return done.size() >= 4 and "asleep" in done), str(tasks))
	var heaps = demo.get_node("Harvest").get_children().filter(func(heap): return heap.item == &"cabbage")
	check_equal(heaps.map(func(heap): return heap.count), [8], "the heaps of cabbages")


func test_a_villager_stops_to_talk():
	var demo = open("demo")
	var villager = demo.get_node("Village/Edda")
	await ticks(30)
	LoamNetwork.get_local_player().teleport(villager.position + Vector3(0, 0.3, -2))
	villager.dialogue.start()
	await ticks(60)
	check_near(villager.velocity.length(), 0.0, 0.05)
	villager.dialogue.stop()
	await ticks(30)
	check(villager.velocity.length() > 1, "she does not walk on")


func test_the_flyers_find_the_intruder_lose_it_and_shoot_it():
	var scene = open("flyers")
	var states = {}
	var hunters = {}
	for brain in scene.find_children("Brain"):
		check_equal(brain.preset, LoamBrain3D.PRESET_FLYER)
		brain.state_changed.connect(func(state, _previous): states[state] = true)
		brain.acted.connect(func(_action, _target): hunters[brain] = true)
	await ticks(2400)
	check(states.has_all([LoamBrain3D.STATE_CHASING, LoamBrain3D.STATE_SEARCHING]), str(states))
	check(hunters.size() >= 4, "only %d have hit it" % hunters.size())
	check(scene.get_node("Intruder").damage_taken > 50, "it is unhurt")
	# With a 90° view, one may miss the intruder's first lap.
	await ticks(1200)
	check_equal(hunters.size(), 5, "flyers that have hit it")


func test_the_guard_patrols_fights_and_searches_with_no_script():
	var guard = open("guardpost").get_node("Guard")
	var tree = guard.get_node("Tree")
	var unused = tree.find_children("*")
	check((unused + [guard, tree]).all(func(node): return node.get_script() == null), "it has a script")
	for tick in 3000:
		await ticks()
		unused = unused.filter(func(node): return tree.get_status(node) in [0, LoamBTNode.FAILURE])
	check_equal(unused.map(func(node): return node.name), [], "nodes that only ever failed")
