extends "../support/saves.gd"
## Random, timed, scripted and shared branches, the leaves that use other nodes, and the debugger's report.

const SUCCESS := LoamBTNode.SUCCESS
const FAILURE := LoamBTNode.FAILURE
const RUNNING := LoamBTNode.RUNNING
const ACTOR := """extends Node3D
signal rang(times)
func sum(first, second): return first + second
func refuse(): return false
"""


func scripted(kind, source, children):
	var node = bt(kind, children)
	node.set_script(Props.script("extends LoamBT%s\n%s" % [kind, source]))
	return node


func statuses(runner, count, seconds = 0.1):
	var step = func(_index):
		skip(seconds)
		return runner.tick(seconds)
	return range(count).map(step)


func test_a_random_selector_follows_its_weights_and_tries_the_rest_after_a_failure():
	var leaves = [action(SUCCESS), action(SUCCESS), action(SUCCESS)]
	var runner = tree_of(bt("RandomSelector", leaves, {"weights": [3, 1, 0]}))
	statuses(runner, 2000)
	check_near(leaves[0].deltas.size(), 1500, 80)
	check_equal([leaves[0].deltas.size() + leaves[1].deltas.size(), leaves[2].events], [2000, []])
	leaves[0].result = FAILURE
	check_equal(statuses(runner, 20).count(SUCCESS), 20)


func test_a_timeout_interrupts_and_a_retry_gives_up():
	var slow = action()
	check_equal(statuses(tree_of(bt("Timeout", [slow], {"seconds": 1})), 3, 0.5), [RUNNING, RUNNING, FAILURE])
	check_equal(slow.events[-1], "interrupt")
	var clumsy = action(FAILURE)
	var runner = tree_of(bt("Retry", [clumsy]))
	check_equal(statuses(runner, 4), [RUNNING, RUNNING, FAILURE, RUNNING])
	clumsy.result = SUCCESS
	check_equal(runner.tick(0.1), SUCCESS)


func test_a_scripted_decorator_guards_its_child_and_changes_its_result():
	var leaf = action()
	var source = "func _can_run(): return get_blackboard().awake\nfunc _decorate(status): return %s"
	var runner = tree_of(scripted("Decorator", source % "SUCCESS if status == FAILURE else status", [leaf]))
	runner.blackboard.awake = true
	check_equal(runner.tick(0.1), RUNNING)
	runner.blackboard.awake = false
	check_equal([runner.tick(0.1), leaf.events], [FAILURE, ["start", "tick", "interrupt"]])
	runner.blackboard.awake = true
	leaf.result = FAILURE
	check_equal(runner.tick(0.1), SUCCESS)


func test_a_scripted_composite_picks_its_children_and_a_wrong_index_is_named():
	var leaves = [action(SUCCESS), action(), action(FAILURE)]
	var source = "func _next_child(previous, _status): return [1, SUCCEED, 0, 2][previous]"
	var runner = tree_of(scripted("Composite", source, leaves))
	check_equal([runner.tick(0.1), leaves.map(func(it): return it.deltas.size())], [RUNNING, [1, 1, 1]])
	leaves[1].result = FAILURE
	check_equal(runner.tick(0.1), SUCCESS)
	var broken = tree_of(scripted("Composite", "func _next_child(_previous, _status): return 7", [action()]))
	check_equal(check_logs("an index below 1", broken.tick.bind(0.1)), FAILURE)


func test_each_subtree_has_its_own_progress_which_a_save_keeps():
	var scene = Props.packed(bt("Sequence", [bt("Wait", [], {"seconds": 1})]))
	var halves = [bt("Subtree", [], {"scene": scene}), bt("Subtree", [], {"scene": scene})]
	var runner = tree_of(bt("Sequence", halves), false, add(keep(Node3D.new(), "actor")))
	check_equal(statuses(runner, 6, 0.25).count(RUNNING), 6)
	save()
	var rest = statuses(runner, 5, 0.25)
	restore()
	check(SUCCESS in rest and statuses(runner, 5, 0.25) == rest, "it went on with %s" % [rest])
	check_logs("must be a behaviour tree node", halves[0].set.bind("scene", Props.packed(Node.new())))


func test_a_leaf_calls_a_method_and_another_waits_for_a_signal():
	var actor = add(Props.script(ACTOR).new())
	var call = made(LoamBTCall.new(), {"method": "sum", "arguments": [2], "argument_keys": ["x"], "key": "y"})
	var wait = made(LoamBTWaitSignal.new(), {"signal_name": "rang"})
	var runner = tree_of(bt("Sequence", [call, wait]), false, actor)
	runner.blackboard.x = 3
	actor.rang.emit(1)
	check_equal([statuses(runner, 2), runner.blackboard.y], [[RUNNING, RUNNING], 5])
	actor.rang.emit(1)
	check_equal([runner.tick(0.1), actor.rang.get_connections()], [SUCCESS, []])
	call.method = "refuse"
	made(call, {"arguments": [], "argument_keys": []})
	check_equal(runner.tick(0.1), FAILURE)
	call.method = "refuze"
	check_logs("no method 'refuze'", statuses.bind(runner, 3))


func test_a_leaf_plays_an_animation_to_its_end():
	var actor = add(Node3D.new())
	var library = AnimationLibrary.new()
	for name in ["wave", "fall"]:
		library.add_animation(name, made(Animation.new(), {"length": 0.5}))
	var animator = add(AnimationPlayer.new(), add(Node3D.new(), actor))
	animator.add_animation_library("", library)
	var runner = tree_of(made(LoamBTPlayAnimation.new(), {"animation": "wave"}), false, actor)
	check_near(await seconds_until(func(): return runner.tick(0.1) == SUCCESS, 2), 0.5, 0.05)
	runner.tick(0.1)
	animator.play("fall")
	check_equal(runner.tick(0.1), FAILURE)


func test_a_misspelt_key_is_warned_of_once_and_one_that_is_yet_to_come_is_not():
	var leaves = [bt("Move", [], {"key": "pots"}), bt("Move", [], {"key": "lunch"})]
	var runner = tree_of(bt("Selector", leaves), false, add(Props.character()))
	runner.blackboard.post = Vector3.ZERO
	check_logs("no 'pots'. Did you mean 'post'?", statuses.bind(runner, 3))
