extends "../support/ai.gd"
## A behaviour tree's `running_state`.

const SUCCESS := LoamBTNode.SUCCESS
const RUNNING := LoamBTNode.RUNNING


func saved_tree():
	var leaves = [action(SUCCESS), action(SUCCESS), action()]
	var steps = bt("Sequence", [leaves[0], bt("Wait", [], {"seconds": 2.0}), leaves[1]])
	return [
		tree_of(bt("Parallel", [bt("Repeat", [steps], {"times": 2}), leaves[2]], {"succeed_on_one": true})),
		leaves
	]


func test_its_running_state_can_be_read_out_and_restored():
	var first = saved_tree()
	var friend = add(Node3D.new())
	first[0].blackboard = {"coins": (1 << 62) + 1, "bag": [1], "friend": friend}
	for seconds in [2, 0, 1.5]:
		first[0].tick(0.1)
		skip(seconds)
	var state = bytes_to_var(var_to_bytes(first[0].running_state))
	var second = saved_tree()
	second[0].running_state = state
	check_equal(second[0].blackboard, first[0].blackboard)
	check_equal(second[0].tick(0.1), RUNNING)
	skip(0.5)
	check_equal(second[0].tick(0.1), SUCCESS)
	check_equal(second[1].map(func(it): return it.events), [[], ["start", "tick"], ["tick", "interrupt"]])


func test_a_stored_state_of_format_1_opens():
	var pair = saved_tree()
	skip(3.5)
	pair[0].running_state = str_to_var(
		FileAccess.get_file_as_string("res://tests/fixtures/running_state_1.txt")
	)
	check_equal([pair[0].blackboard, pair[0].tick(0.1)], [{"coins": (1 << 62) + 1, "bag": [1]}, RUNNING])
	skip(0.5)
	check_equal(pair[0].tick(0.1), SUCCESS)
	check_equal(pair[1].map(func(it): return it.events), [[], ["start", "tick"], ["tick", "interrupt"]])


func test_restoring_interrupts_what_no_longer_runs_and_a_wrong_state_changes_nothing():
	var pair = saved_tree()
	var fresh = pair[0].running_state
	pair[0].blackboard.coins = 3
	pair[0].tick(0.1)
	var before = pair[0].running_state
	var wrong = {
		"different nodes": tree_of(action()).running_state,
		"not a running_state": {},
		"EOF": fresh.merged({"nodes": fresh.nodes.left(30)}, true),
		"format 2": fresh.merged({"nodes": '{"format": 2}'}, true),
	}
	for words in wrong:
		check_logs(words, func(): pair[0].running_state = wrong[words])
	check_equal(pair[0].running_state, before)
	pair[0].running_state = fresh
	check_equal([pair[1][2].events, pair[0].blackboard], [["start", "tick", "interrupt"], {}])


func test_entries_that_are_not_plain_data_are_not_saved_and_are_left_as_they_are():
	var tree = saved_tree()[0]
	var loop = []
	loop.append(loop)
	var unsaved = {"foes": [stage], "deep": {"a": [stage]}, "call": add, "style": style(0), "loop": loop}
	tree.blackboard = unsaved.merged({"coins": 1})
	var state = tree.running_state
	check_equal([state.values, state.paths], [{"coins": 1}, {}])
	tree.blackboard.coins = 2
	tree.running_state = str_to_var(var_to_str(state))
	check(unsaved.keys().all(func(key): return is_same(tree.blackboard[key], unsaved[key])), "one is lost")
	check_equal(tree.blackboard.coins, 1)
	loop.clear()
