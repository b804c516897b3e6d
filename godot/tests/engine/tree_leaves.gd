extends "../support/ai.gd"
## The ready-made leaves, and the overlay.

const SUCCESS := LoamBTNode.SUCCESS
const FAILURE := LoamBTNode.FAILURE
const RUNNING := LoamBTNode.RUNNING


## A character whose tree ticks itself.
func walker(root, blackboard = {}):
	add(Props.ground())
	var runner = tree_of(root, true, add(Props.character()))
	runner.blackboard = blackboard
	return runner


func until(runner, node, status, limit):
	return await seconds_until(func(): return runner.get_status(node) == status, limit) < INF


func test_move_goes_round_a_wall_to_a_point_a_node_or_a_path_and_stops():
	add(Props.box(Vector3(0, 1, -3), Vector3(4, 2, 0.3)))
	var marker = add(made(Marker3D.new(), {"name": "Post", "position": Vector3(4, 0, 0)}))
	var move = bt("Move", [], {"distance": 1.0})
	var runner = walker(move)
	check(await until(runner, move, FAILURE, 0.1), "it does not fail with no target")
	var targets = [Vector3(0, 0, -6), marker, Vector3(0, 0, 4), ^"../../Post"]
	for target in targets:
		runner.blackboard.target = target
		await ticks()
		check(await until(runner, move, SUCCESS, 6), "it does not reach %s" % target)
		await ticks(10)
		var place = target if target is Vector3 else marker.position
		check_near(runner.get_parent().position.distance_to(place), 0.95, 0.1)


func test_move_fails_when_no_way_leads_there():
	add(Props.box(Vector3(0, 2, -6), Vector3(6, 4, 6)))
	var move = bt("Move")
	var runner = tree_of(move, true, add(Props.character()))
	add(Props.box(Vector3(0, -0.5, 0), Vector3(20, 1, 20)))
	runner.blackboard.target = Vector3(0, 4, -6)
	check(await until(runner, move, FAILURE, 10), "it keeps trying")


func test_move_flees_and_roams_at_its_speed():
	var flee = bt("Move", [], {"way": LoamBTMove.WAY_AWAY, "distance": 30.0, "speed": 10.0})
	var roam = bt("Move", [], {"way": LoamBTMove.WAY_AROUND, "key": "home", "distance": 4.0, "speed": 10.0})
	var runner = walker(bt("Sequence", [flee, roam]), {"target": Vector3.LEFT})
	var body = runner.get_parent()
	check(await until(runner, roam, RUNNING, 3.5), "it is at %s" % body.position)
	check_near(body.position, Vector3(29, 0, 0), 0.3)
	await ticks(300)
	var places = {}
	await each_tick(12, func(): places[body.position.round()] = body.position.length())
	check(places.size() > 3 and places.values().max() < 4.5, "it roamed over %s" % [places.keys()])


func test_face_turns_the_actor_and_works_beside_move():
	var face = bt("Face")
	var move = bt("Move", [], {"key": "goal"})
	var runner = walker(
		bt("Parallel", [move, bt("Repeat", [face])]),
		{"target": Vector3(-99, 0, 0), "goal": Vector3(0, 0, -9)}
	)
	await ticks(6)
	check_equal([runner.get_status(move), runner.get_status(face)], [RUNNING, RUNNING])
	check(await until(runner, face, SUCCESS, 0.5), "it does not turn")
	await ticks(30)
	check_near(-runner.get_parent().basis.z, Vector3.LEFT, 0.03)
	check_near(runner.get_parent().velocity, Vector3.FORWARD * 3, 0.03)


func test_an_actor_without_physics_glides_and_turns():
	var runner = tree_of(bt("Move", [], {"distance": 0.0, "speed": 2.0}), true)
	runner.blackboard.target = Vector3(9, 0, 0)
	await ticks(60)
	check_near(runner.get_parent().position, Vector3(2, 0, 0), 0.001)
	check_near(-runner.get_parent().basis.z, Vector3.RIGHT, 0.001)


func test_can_see_writes_what_it_sees_and_a_manual_tick_looks_afresh():
	var target = player(Vector3(0, 0, -5))
	var runner = tree_of(bt("CanSee"))
	check_equal(
		[runner.tick(0), runner.blackboard], [SUCCESS, {&"target": target, &"last_seen": target.position}]
	)
	for step in [[5, SUCCESS], [-19, FAILURE], [5, FAILURE]]:
		target.position.z = step[0]
		check_equal(runner.tick(0), step[1], "at %d m, its status" % step[0])
	target.position = Vector3(0, 0, -9)
	target.remove_from_group("player")
	runner.get_child(0).target_group = ""
	check_equal(runner.tick(0), SUCCESS)
	add(Props.box(Vector3(0, 0, -2), Vector3.ONE))
	check_equal([runner.tick(0), runner.blackboard.last_seen], [FAILURE, target.position])


func test_melee_and_ranged_need_reach_and_a_clear_line():
	var target = player(Vector3(0, 0, -5))
	var attacks = [bt("Melee"), bt("Ranged", [], {"damage": 7.0})]
	var hits = []
	attacks[1].acted.connect(hits.append)
	var runner = tree_of(bt("Selector", attacks))
	runner.blackboard.target = target
	runner.tick(0)
	target.position.z = -1.9
	runner.tick(0)
	add(Props.box(Vector3(0, 0, -1), Vector3(1, 1, 0.1)))
	check_equal([runner.tick(0), target.taken, hits], [FAILURE, [7.0, 10.0], [target]])
	target.free()
	check_equal(runner.tick(0), FAILURE, "with a freed target, its status")


func test_a_tree_acts_on_its_brains_state_and_target():
	var flee = bt("Move", [], {"way": LoamBTMove.WAY_AWAY, "distance": 9.0})
	var runner = walker(bt("Sequence", [bt("BrainState"), flee], {"reactive": true}))
	var body = runner.get_parent()
	sentry({"controls_body": false, "field_of_view_degrees": 360.0}, body)
	await ticks(LOOK)
	check_equal(runner.get_status(runner.get_child(0)), FAILURE)
	var target = player(Vector3(0, 0, -1))
	await ticks(240)
	check_near(body.position, Vector3(0, 0, 8), 0.2)
	check_equal(target.taken, [])


func test_a_tree_takes_the_body_from_a_brain_only_while_it_moves_it():
	var runner = walker(bt("Move", [], {"key": "errand"}), {"errand": Vector3(99, 0, 0)})
	sentry({"field_of_view_degrees": 360.0}, runner.get_parent())
	player(Vector3(0, 0, -15))
	await ticks(30)
	check_near(runner.get_parent().velocity, Vector3(3, 0, 0), 0.1)
	runner.blackboard.clear()
	await ticks(40)
	check(runner.get_parent().velocity.z < -2.5, "the brain does not get it back")


func test_the_overlay_shows_each_nodes_live_status_as_text():
	var leaves = [action(FAILURE), action(), action()]
	var runner = tree_of(bt("Selector", leaves, {"name": "Root"}), true)
	for index in 3:
		leaves[index].name = ["Flee", "[b]Fight", "Rest"][index]
	var overlay = add(LoamBTOverlay.new(), runner)
	var shown = func():
		await ticks(2)
		var labels = overlay.find_children("", "Label", true, false).slice(1)
		return labels.map(func(label): return label.text)
	check_equal(await shown.call(), ["Root", "running", "Flee", "failure", "[b]Fight", "running", "Rest", ""])
	leaves[1].result = SUCCESS
	leaves[2].free()
	await ticks(60)
	check_equal(await shown.call(), ["Root", "success", "Flee", "failure", "[b]Fight", "success"])
	runner.get_child(0).free()
	check_equal(await shown.call(), [])


func test_a_guard_keeps_sight_of_its_target_on_the_way_round_a_fence():
	add(Props.ground())
	add(Props.box(Vector3(0, 0.3, -3), Vector3(12, 0.6, 0.2)))
	var target = player(Vector3(0, 1, -6))
	var hunt = bt("Sequence", [bt("CanSee"), bt("Move"), bt("Melee")], {"reactive": true})
	tree_of(hunt, true, add(Props.character()))
	check(await seconds_until(func(): return target.taken, 8) < INF, "it lands no blow")


func test_turning_auto_tick_off_lets_go_of_the_body():
	add(Props.ground())
	var body = add(Props.character())
	var tree = tree_of(bt("Move"), true, body)
	tree.blackboard.target = Vector3(30, 0, 0)
	await ticks(30)
	check(body.velocity.x > 2, "it stands")
	tree.auto_tick = false
	await ticks(30)
	check_near(body.velocity, Vector3.ZERO, 0.001)
