extends "../support/entities.gd"
## What the model of `entities_model.gd` leaves out: errors, observers' order, systems and nodes.

const SYSTEM := """extends LoamEntitySystem
var action: Callable
func _run(ids: PackedInt64Array, delta: float) -> void: action.call(ids, delta)
"""


func system(parent, action, settings = {}):
	var node = LoamEntitySystem.new()
	node.set_script(Props.script(SYSTEM))
	node.action = action
	return add(made(node, settings), parent)


func by_hand():
	LoamSimulation.auto_step = false
	afterwards(func(): LoamSimulation.auto_step = true)


func test_errors_name_their_cause():
	var all = entities({"health": {"points": 10}, "tag": {}})
	var id = all.spawn({"health": {}})
	var endless = []
	endless.append(endless)
	afterwards(func(): endless.clear())
	for case in [
		["no component 'helth'. Perhaps you meant 'health'", all.query.bind(["helth"])],
		["'health' has no field 'hp'. It has points", all.get_value.bind(id, "health.hp")],
		["'component.field', unlike 'points'", all.get_value.bind(id, "points")],
		["has the type int, not float. For fractions", all.set_value.bind(id, "health.points", 0.5)],
		["cannot take fractions", all.add_column.bind([id], "health.points", 1, 0.5)],
		["the entity 1 has no 'tag'", all.get_component.bind(id, "tag")],
		["must be a Dictionary or a LoamComponent, not int", all.spawn.bind({"health": 5})],
		["'c.target' is an object", all.define.bind("c", {"target": stage})],
		["'c.target' is null", all.define.bind("c", {"target": null})],
		["'c.list' is a value that holds itself", func(): all.define("c", {"list": endless})],
		["no dot, unlike 'a.b'", all.define.bind("a.b")],
		["at most 4000000 entities", all.spawn_many.bind(4000000)],
		["only bind() and unbind()", all.add_component.bind(id, "bound")],
		["is no crowd", all.bind_agent.bind(id, stage, 0)],
		["not '=>'", all.filter.bind([id], "health.points", "=>", 1)],
		["no component 'wet'", func(): all.on_added("wet").connect(print)],
	]:
		check_logs(case[0], case[1])
	check_equal(
		[all.query([]), all.get_component_names(id), all.get_value(id, "health.points")],
		[PackedInt64Array([id]), PackedStringArray(["health"]), 10]
	)


func test_changing_a_querys_result_changes_nothing_else():
	var all = entities({"c": {"n": 0}})
	var first = all.spawn_many(3, {"c": {}})
	var found = all.query(["c"])
	found[0] = first[2]
	all.add_column(found, "c.n", 1)
	check_equal([all.query(["c"]), Array(all.get_column(first, "c.n"))], [first, [0, 1, 2]])


func test_components_can_be_resources():
	var plain = made(LoamComponent.new(), {"id": &"weight"})
	plain.fields[&"kilos"] = 2.0
	var scripted = Props.script("extends LoamComponent\n@export var charges := 3\nvar unsaved := 1").new()
	scripted.id = &"wand"
	var all = add(made(LoamEntities.new(), {"components": [plain, scripted]}))
	scripted.charges = 9
	var ids = [all.spawn({"weight": {}, "wand": {}}), all.spawn({"wand": scripted})]
	check_equal(
		[all.get_value(ids[0], "weight.kilos"), Array(all.get_column(ids, "wand.charges"))], [2.0, [3, 9]]
	)
	check_equal(all.get_component(ids[0], "wand"), {&"charges": 3})


func test_observers_hear_in_order_after_the_change_and_may_change_more():
	var all = entities({"egg": {"size": 1}, "chick": {}})
	var heard = []
	var hatch = func(id, values):
		heard.append(["egg", id, values.size, all.get_entity_count()])
		all.despawn(id)
		all.spawn({"chick": {}})
	all.on_added("egg").connect(hatch)
	all.on_removed("egg").connect(
		func(id, values): heard.append(["shell", id, values.size, all.is_alive(id)])
	)
	all.on_added("chick").connect(func(id, _values): heard.append(["chick", id]))
	all.spawn_many(2, {"egg": {"size": [5, 6]}})
	check_equal(
		heard,
		[
			["egg", 1, 5, 2],
			["egg", 2, 6, 2],
			["shell", 1, 5, false],
			["chick", 3],
			["shell", 2, 6, false],
			["chick", 4]
		]
	)


func test_an_endless_chain_ends_in_an_error_and_a_long_one_does_not():
	var all = entities({"c": {"n": 0}, "rabbit": {}})
	var count_down = func(id, values): all.set_value(id, "c.n", maxi(values.n - 1, 0))
	all.on_changed("c").connect(count_down)
	var id = all.spawn({"c": {}})
	all.set_value(id, "c.n", 5000)
	check_equal(all.get_value(id, "c.n"), 0)
	check_logs("without end, last through 'c'", all.set_value.bind(id, "c.n", 1 << 40))
	all.on_added("rabbit").connect(func(_id, _values): all.spawn_many(500, {"rabbit": {}}))
	check_logs("without end, last through 'rabbit'", all.spawn.bind({"rabbit": {}}))
	all.set_value(id, "c.n", 3)
	check_equal(all.get_value(id, "c.n"), 0)


func test_an_observer_may_load_a_game_or_free_the_set():
	var all = entities({"c": {}, "d": {}})
	var heard = []
	save()
	all.on_added("c").connect(func(id, _values): heard.append([id, restore()][0]))
	all.spawn_many(3, {"c": {}})
	check_equal([heard, all.get_entity_count(), all.spawn()], [[1], 0, 4])
	all.on_added("d").connect(func(_id, _values): all.queue_free())
	all.spawn_many(2, {"d": {}})
	await ticks(2)
	check(not is_instance_valid(all), "it is there")


func test_a_cascade_takes_a_long_chain_and_a_ring():
	var all = entities()
	all.define_relation("part_of", LoamEntities.CASCADE)
	var ids = all.spawn_many(50000)
	for index in ids.size() - 1:
		all.link(ids[index], "part_of", ids[(index + 1) % (ids.size() - 1)])
	all.despawn(ids[7])
	check_equal(all.query([]), ids.slice(-1))


func test_systems_run_at_their_stages_in_tree_order():
	by_hand()
	var all = entities({"c": {}, "d": {}})
	var walker = add(Props.character(Vector3(0, 50, 0)))
	walker.desired_velocity.x = 3
	LoamSimulation.step(0.1)
	var before = walker.position
	var heard = []
	var note = func(ids, _delta, word): heard.append([word, Array(ids), walker.position != before])
	all.spawn({"c": {}})
	all.spawn({"c": {}, "d": {}})
	system(all, note.bind("late"), {"after_stage": LoamEntitySystem.MOVEMENT, "all": ["d"]})
	system(all, note.bind("second"), {"all": ["c"], "none": ["d"]})
	all.move_child(system(all, note.bind("first")), 0)
	system(all, note.bind("off"), {"process_mode": Node.PROCESS_MODE_DISABLED})
	LoamSimulation.step(0.1)
	check_equal(heard, [["first", [1, 2], false], ["second", [1], false], ["late", [2], true]])
	system(all, note.bind("wrong"), {"all": ["e"]})
	check_logs("no component 'e'", func(): range(3).map(func(_it): LoamSimulation.step(0.1)))


func test_systems_keep_to_the_clock():
	by_hand()
	var all = entities()
	var deltas = [[], []]
	system(all, func(_ids, delta): deltas[0].append(snappedf(delta, 0.25)))
	system(all, func(_ids, delta): deltas[1].append(delta), {"follow_clock": false})
	LoamSimulation.step(0.25)
	LoamClock.time_scale *= 2
	LoamSimulation.step(0.25)
	LoamClock.paused = true
	LoamSimulation.step(0.25)
	LoamClock.advance(LoamClock.real_seconds(8))
	LoamSimulation.step(0.25)
	check_equal(deltas, [[0.25, 0.5, 8.0], [0.25, 0.25, 0.25, 0.25]])


func test_characters_and_agents_carry_components_and_show_their_health_and_place():
	add(Props.ground())
	var all = entities({"hero": {}})
	var knight = add(Props.character(Vector3(5, 0, 0)))
	add(made(LoamHealth.new(), {"max_health": 80.0}), knight)
	add(made(LoamTeam.new(), {"team": 2}), knight)
	var crowd = add(made(LoamCrowd3D.new(), {"max_health": 30.0, "team": 3}))
	var agent = crowd.add_agent(Vector3(-5, 0, 0))
	var ids = all.spawn_many(2, {"hero": {}})
	all.bind(ids[0], knight)
	all.bind_agent(ids[1], crowd, agent)
	check_logs("the entity 1 is bound to that", all.bind.bind(ids[1], knight))
	LoamHealth.deal_damage(knight, 30)
	crowd.damage_agent(agent, 10)
	knight.teleport(Vector3(9, 0, 0))
	var read = func(field): return Array(all.get_column(all.query(["hero", "bound"]), "bound." + field))
	check_equal(["health", "max_health", "team"].map(read), [[50.0, 20.0], [80.0, 30.0], [2, 3]])
	check_equal(all.filter(ids, "bound.health", "<", 25), ids.slice(1))
	check_equal(all.filter_near(ids, "bound.position", Vector3(9, 0, 0), 1), ids.slice(0, 1))
	crowd.damage_agent(agent, 100)
	await ticks(2)
	check_equal(all.query([]), ids.slice(0, 1))
	knight.free()
	await ticks(2)
	check_equal(all.get_entity_count(), 0)


func test_a_transform_moves_a_bound_node_but_not_a_character():
	add(Props.ground())
	var all = entities()
	var nodes = [
		add(Node3D.new(), add(made(Node3D.new(), {"position": Vector3.ONE}))), add(Props.character())
	]
	var values = {"position": Vector3(3, 4, 5), "rotation": Vector3(0.1, 0.2, 0.3), "scale": Vector3(1, 2, 3)}
	nodes.map(func(it): all.bind(all.spawn({"transform": values}), it))
	await ticks(2)
	check(
		nodes[0].global_transform.is_equal_approx(add(made(Node3D.new(), values)).transform),
		str(nodes[0].transform)
	)
	check_near(nodes[1].position, Vector3.ZERO, 0.1)
	check_logs("'transform.scale'", all.define.bind("transform", {"position": Vector3.ZERO, "scale": 2.0}))
	all.add_column([1], "transform.position", Vector3.UP)
	await ticks(2)
	check_equal(nodes[0].global_transform, Transform3D(Basis.IDENTITY * 2.0, Vector3(3, 5, 5)))
