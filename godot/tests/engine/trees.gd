extends "../support/ai.gd"
## A behaviour tree's rules.

const SUCCESS := LoamBTNode.SUCCESS
const FAILURE := LoamBTNode.FAILURE
const RUNNING := LoamBTNode.RUNNING
const MONTH := 28 * 86400


func statuses(runner, count):
	return range(count).map(func(_turn): return runner.tick(0.1))


func count_of(event, actions):
	return actions.map(func(it): return it.events.count(event))


func test_sequences_and_selectors_remember_their_running_child():
	for case in [["Sequence", SUCCESS, FAILURE], ["Selector", FAILURE, SUCCESS]]:
		var leaves = [action(case[1]), action(), action(case[1])]
		var runner = tree_of(bt(case[0], leaves))
		check_equal([statuses(runner, 3), count_of("tick", leaves)], [[RUNNING, RUNNING, RUNNING], [1, 3, 0]])
		leaves[1].result = case[1]
		check_equal(runner.tick(0.1), case[1])
		leaves[1].result = case[2]
		check_equal([runner.tick(0.1), count_of("tick", leaves)], [case[2], [2, 5, 1]])
		check_equal([count_of("start", leaves), count_of("interrupt", leaves)], [[2, 2, 1], [0, 0, 0]])
		check_equal(tree_of(bt(case[0])).tick(0.1), case[1], "with no children, its status")


func test_reactive_ones_interrupt_an_abandoned_action_once_and_start_it_afresh():
	for case in [
		["Sequence", SUCCESS, FAILURE], ["Selector", FAILURE, SUCCESS], ["Selector", FAILURE, RUNNING]
	]:
		var leaves = [action(case[1]), action(SUCCESS), action()]
		var branch = bt("Sequence", [leaves[1], bt("Inverter", [leaves[2]])])
		var runner = tree_of(bt(case[0], [leaves[0], branch], {"reactive": true}))
		statuses(runner, 2)
		leaves[0].result = case[2]
		check_equal(statuses(runner, 2), [case[2], case[2]])
		leaves[0].result = case[1]
		runner.tick(0.1)
		check_equal(leaves[2].events, ["start", "tick", "tick", "interrupt", "start", "tick"])
		check_equal([count_of("interrupt", leaves), leaves[1].events.count("tick")], [[0, 0, 1], 2])


func test_a_parallel_ticks_its_unfinished_children_and_interrupts_them_when_it_ends():
	for case in [[false, SUCCESS, FAILURE], [true, FAILURE, SUCCESS]]:
		var leaves = [action(), action(case[1]), action(), action()]
		var runner = tree_of(bt("Parallel", leaves, {"succeed_on_one": case[0]}))
		check_equal([statuses(runner, 2), count_of("tick", leaves)], [[RUNNING, RUNNING], [2, 1, 2, 2]])
		leaves[2].result = case[2]
		check_equal([runner.tick(0.1), count_of("interrupt", leaves)], [case[2], [1, 0, 0, 1]])
		for leaf in leaves:
			leaf.result = case[1]
		check_equal([runner.tick(0.1), count_of("start", leaves)], [case[1], [2, 2, 2, 2]])


func test_an_inverter_and_a_repeat():
	var leaf = action()
	var runner = tree_of(bt("Inverter", [leaf]))
	for case in [[RUNNING, RUNNING], [SUCCESS, FAILURE], [FAILURE, SUCCESS]]:
		leaf.result = case[0]
		check_equal(runner.tick(0.1), case[1])
	leaf = action(SUCCESS)
	runner = tree_of(bt("Repeat", [leaf], {"times": 3}))
	check_equal(statuses(runner, 4), [RUNNING, RUNNING, SUCCESS, RUNNING])
	runner.get_child(0).times = 0
	check(SUCCESS not in statuses(runner, 20), "it does not repeat for ever")
	leaf.result = FAILURE
	check_equal(runner.tick(0.1), FAILURE)


func test_waits_and_cooldowns_count_on_the_clock():
	var waited = action(SUCCESS)
	var cooled = action(SUCCESS)
	tree_of(bt("Sequence", [bt("Wait", [], {"seconds": 0.5}), waited]), true)
	tree_of(bt("Cooldown", [cooled], {"seconds": 0.5}), true)
	await ticks(70)
	check_equal(count_of("tick", [waited, cooled]), [2, 3])
	GameClock.paused = true
	await ticks(70)
	check_equal(count_of("tick", [waited, cooled]), [2, 3], "on a paused clock, the ticks")
	GameClock.advance(MONTH)
	await ticks(5)
	check_equal(count_of("tick", [waited, cooled]), [3, 4], "after a month, the ticks")


func test_a_cooldown_starts_only_on_success_and_outlasts_an_interruption():
	var leaf = action(FAILURE)
	var runner = tree_of(bt("Cooldown", [leaf]))
	statuses(runner, 2)
	leaf.result = SUCCESS
	check_equal(statuses(runner, 2), [SUCCESS, FAILURE])
	runner.restart()
	check_equal([runner.tick(0.1), leaf.events.count("tick")], [FAILURE, 3])


func test_it_ticks_itself_at_the_clocks_rate_unless_it_is_manual_or_disabled():
	var leaves = [action(), action(), action()]
	var runners = [0, 1, 2].map(func(index): return tree_of(leaves[index], index != 1))
	runners[2].get_parent().process_mode = Node.PROCESS_MODE_DISABLED
	GameClock.time_scale *= 3
	await ticks(4)
	runners[1].tick(0.25)
	check_equal(count_of("tick", leaves), [4, 1, 0])
	check_near(Vector2(leaves[0].deltas[3], leaves[1].deltas[0]), Vector2(0.05, 0.25), 1e-6)


func test_conditions_read_the_blackboard_that_leaves_write():
	var condition = bt("Condition", [], {"key": "health", "value": 5})
	var runner = tree_of(condition)
	var results = func(health):
		runner.blackboard["health"] = health
		var passing = func(comparison):
			condition.comparison = comparison
			return runner.tick(0.1) == SUCCESS
		return range(7).filter(passing)
	check_equal([0, 5.0, 9, "five"].map(results), [[2, 3, 4], [0, 1, 4, 6], [0, 2, 5, 6], [0, 2]])
	var scripted = (
		Props
		. script("extends LoamBTCondition\nfunc _check(): return get_blackboard().mood == get_actor().name")
		. new()
	)
	runner = tree_of(bt("Sequence", [bt("Set", [], {"key": "mood", "value": "Cross"}), scripted]))
	check_equal(runner.tick(0.1), FAILURE)
	runner.get_parent().name = "Cross"
	check_equal(runner.tick(0.1), SUCCESS)


func test_each_instance_of_a_scene_has_its_own_blackboard():
	var original = tree_of(bt("Wait"))
	original.blackboard.coins = 1
	var scene = PackedScene.new()
	scene.pack(original)
	var copies = [add(scene.instantiate()), add(scene.instantiate()), add(original.duplicate())]
	copies[0].blackboard.coins = 2
	copies[2].blackboard.coins = 3
	check_equal((copies + [original]).map(func(it): return it.blackboard.coins), [2, 1, 3, 1])


func test_a_leaf_that_errors_stops_only_its_own_tree():
	var faults = {
		"-> int:\n\treturn get_children()[1].x": "returned 0",
		":\n\tpass": "returned <null>",
		":\n\treturn true": "returned true",
		":\n\tawait get_tree().process_frame": "no await",
	}
	for fault in faults:
		var culprit = Props.script("extends LoamBTAction\nfunc _tick(_delta)" + fault).new()
		var leaves = [action(), culprit, action()]
		leaves[1].name = "Culprit"
		var runner = tree_of(bt("Parallel", leaves))
		var other = tree_of(action(SUCCESS))
		var logged = log_watch.provoke(runner.tick.bind(0.1))
		check("'Culprit'" in logged[-1] and faults[fault] in logged[-1], "it logged %s" % [logged])
		check_equal([runner.is_stopped(), runner.tick(0.1), other.tick(0.1)], [true, FAILURE, SUCCESS])
		check_equal([leaves[0].events, leaves[2].events], [["start", "tick", "interrupt"], []])
		await ticks()
		leaves[1].free()
		runner.restart()
		check_equal(runner.tick(0.1), RUNNING)
	check_logs("has no script", tree_of(bt("Action")).tick.bind(0.1))


func test_a_leaf_that_frees_its_actor_stops_only_its_own_tree():
	for method in ["free", "queue_free"]:
		var leaves = [action(), action(), action(), action()]
		var events = leaves.map(func(it): return it.events)
		var actor = tree_of(bt("Parallel", leaves.slice(0, 3)), true).get_parent()
		tree_of(leaves[3], true)
		await ticks()
		leaves[1].result = SUCCESS
		leaves[1].on_tick = actor.queue_free if method == "queue_free" else func(): actor.free()
		await ticks(3)
		check(not is_instance_valid(actor), "the actor lives")
		check_equal(events.map(func(it): return it.count("tick")), [2, 2, 1, 4], "the ticks after " + method)
		check_equal(events.map(func(it): return it.count("interrupt")), [1, 0, 1, 0])


func test_a_running_action_is_interrupted_once_when_it_or_its_actor_leaves():
	for height in 4:
		var leaf = action()
		var runner = tree_of(bt("Sequence", [leaf]))
		var leaver = [leaf, leaf.get_parent(), runner, runner.get_parent()][height]
		var was_inside = []
		leaf.on_interrupt = func(): was_inside.append(leaf.is_inside_tree())
		runner.tick(0.1)
		var parent = leaver.get_parent()
		parent.remove_child(leaver)
		parent.add_child(leaver)
		runner.tick(0.1)
		check_equal([leaf.events, was_inside], [["start", "tick", "interrupt", "start", "tick"], [true]])
		leaf.on_interrupt = func(): pass


func test_it_may_be_edited_while_it_runs_and_outside_the_scene_tree():
	var leaves = [action(SUCCESS), action(), action()]
	var root = bt("Sequence", leaves.slice(0, 2))
	var runner = LoamBehaviorTree.new()
	runner.add_child(root)
	runner.tick(0.1)
	root.add_child(Node.new())
	root.add_child(leaves[2])
	runner.tick(0.1)
	check_equal([count_of("tick", leaves), count_of("start", leaves)], [[1, 2, 0], [1, 1, 0]])
	root.remove_child(leaves[1])
	runner.tick(0.1)
	check_equal([count_of("tick", leaves), count_of("interrupt", leaves)], [[2, 2, 1], [0, 1, 0]])
	leaves[1].free()
	runner.free()


func test_an_action_may_restart_its_tree_but_not_tick_it():
	var leaves = [action(SUCCESS), action()]
	var runner = tree_of(bt("Sequence", leaves))
	leaves[1].on_tick = runner.restart
	runner.tick(0.1)
	check_equal(leaves[1].events, ["start", "tick", "interrupt"])
	leaves[1].on_tick = runner.tick.bind(0.1)
	check_equal(check_logs("inside its own tick", runner.tick.bind(0.1)), RUNNING)
	check_equal(count_of("tick", leaves), [2, 2])


func test_one_that_is_too_deep_is_refused():
	var root = action()
	for depth in 100:
		root = bt("Inverter", [root])
	check_logs("more than 100 deep", tree_of(root).tick.bind(0.1))
