extends "../support/entities.gd"
## Entities in saves, new and old.

const EVERY_TYPE := {
	"bool": true,
	"int": -(1 << 62) - 1,
	"float": 0.1,
	"infinite": -INF,
	"string": 'é"\n',
	"name": &"n",
	"v2": Vector2(1, 0.1),
	"v2i": Vector2i(1, -2),
	"v3": Vector3(1, INF, 3),
	"v4": Vector4(1, 2, 3, 4),
	"colour": Color(0.1, 0.2, 0.3, 0.4),
	"turn": Quaternion(0, 0.6, 0, 0.8),
	"pose": Transform3D(Vector3(1, 2, 3), Vector3(4, 5, 6), Vector3(7, 8, 9), Vector3(10, 11, 12)),
	"basis": Basis.FLIP_X,
	"list": [1, "two", [3.0]],
	"table": {Vector2i.ONE: &"x"},
}


func test_every_type_keeps_its_value_in_columns_and_saves():
	var defaults = {}
	for field in EVERY_TYPE:
		defaults[field] = type_convert(null, typeof(EVERY_TYPE[field]))
	var all = entities({"c": defaults})
	var ids = [all.spawn({"c": EVERY_TYPE}), all.spawn({"c": {}})]
	for field in EVERY_TYPE:
		all.set_column([ids[1], ids[0]], "c." + field, all.get_column(ids, "c." + field))
	save()
	all.despawn_many(ids)
	restore()
	check_equal(var_to_bytes(all.get_component(ids[1], "c").values()), var_to_bytes(EVERY_TYPE.values()))
	check_equal(all.get_component(ids[0], "c").values(), defaults.values())
	var types = ["bool", "int", "float", "v3", "colour", "name", "pose"].map(
		func(it): return type_string(typeof(all.get_column(ids, "c." + it)))
	)
	check_equal(
		types,
		(
			["Byte", "Int64", "Float64", "Vector3", "Color", "String"].map(
				func(it): return "Packed%sArray" % it
			)
			+ ["Array"]
		)
	)


func test_a_load_binds_entities_to_the_nodes_that_it_brings_back():
	var all = entities({"c": {}})
	LoamSave.register_scene(load(CRATE), "crate")
	var crates = ["named", "doomed", "unnamed", "last"].map(func(it): return spawn(stage, it))
	crates.map(func(it): all.bind(all.spawn({"c": {}}), it))
	await ticks(2)
	crates[1].queue_free()
	save()
	[0, 2, 3].map(func(it): crates[it].free())
	await ticks(2)
	check_equal(all.get_entity_count(), 0)
	restore()
	await ticks(3)
	check_equal(
		Array(all.query([])).map(func(it): return all.get_bound_node(it).label), ["named", "unnamed", "last"]
	)


func test_a_save_opens_after_its_components_have_changed():
	var old = entities(
		{"c": {"kept": 1, "lost": 2, "widened": 3, "other": 4}, "late": {"n": 5, "m": 0, "other": 0}}
	)
	old.link(old.spawn({"c": {"kept": 7}}), "likes", old.spawn({"late": {"n": 6}}))
	save()
	old.free()
	var all = entities({"c": {"gained": "new", "widened": 0.5, "kept": 0, "other": "text"}})
	var times = []
	all.restored.connect(func(): times.append(all.get_entity_count()))
	var logged = await log_watch.provoke_during(func(): await [restore(), ticks][1].call(2))
	check(logged and "'c.other' was saved as int and is now String" in logged[0], str(logged))
	check_equal(all.get_component(1, "c"), {&"gained": "new", &"widened": 3.0, &"kept": 7, &"other": "text"})
	check_logs(
		"'late.other' was saved as int", all.define.bind("late", {"n": 0.0, "fresh": true, "other": ""})
	)
	check_equal(
		[all.get_component(2, "late"), Array(all.targets(1, "likes")), times[-1]],
		[{&"n": 6.0, &"fresh": true, &"other": ""}, [2], 2]
	)


func test_a_new_game_has_the_entities_of_the_first_frame():
	var all = entities({"c": {"n": 0}})
	var id = all.spawn({"c": {"n": 1}})
	await ticks(2)
	all.set_value(id, "c.n", 2)
	var late = all.spawn()
	LoamSave.new_game()
	check_equal([Array(all.query([])), all.get_value(id, "c.n"), all.spawn() > late], [[id], 1, true])


func test_a_save_with_unsound_entities_is_refused():
	var all = entities({"c": {"list": [7]}})
	all.link(all.spawn({"c": {}}), "likes", all.spawn())
	save()
	for case in [
		["[[1,2]]", "[[1,3]]"], ['"issued":2', '"issued":1'], ['"[7]"', '"7"'], ['"ids":[1],', '"ids":[1,1],']
	]:
		check(
			check_logs("corrupt", func(): return LoamSave.load_game(forged(case[0], case[1]))) != OK,
			"it loaded"
		)
	check_equal(all.get_entity_count(), 2)


func test_the_first_save_with_entities_opens():
	var all = entities()
	var lamp = add(made(Node3D.new(), {"name": "Lamp"}))
	restore("res://tests/fixtures/save_2_entities.json")
	check_equal(all.get_component(3, "c").values(), EVERY_TYPE.values())
	check_equal(
		[Array(all.query([])), Array(all.sources(3, "likes")), all.find_entity(lamp), all.spawn()],
		[[1, 3], [1], 1, 5]
	)


func test_time_that_the_systems_have_yet_to_get_is_saved():
	var all = entities({"crop": {"age": 0.0}})
	var id = all.spawn({"crop": {}})
	var code = "extends LoamEntitySystem\nfunc _run(ids, by): get_entities().add_column(ids, 'crop.age', by)"
	add(Props.script(code).new(), all)
	LoamClock.advance(LoamClock.real_seconds(900))
	save()
	await ticks(2)
	LoamClock.advance(LoamClock.real_seconds(5000))
	restore()
	await ticks(2)
	check_near(all.get_value(id, "crop.age"), 900.0, 0.1)


func test_an_entity_waits_for_a_node_that_has_gone_with_its_zone():
	var all = entities({"c": {}})
	var zone = open_zone()
	var crate = spawn(zone, "kept")
	all.bind(all.spawn({"c": {}}), crate)
	await ticks(2)
	zone.queue_free()
	await ticks(12)
	check_equal(all.get_component_names(1), PackedStringArray(["c"]))
	save()
	restore()
	open_zone()
	await ticks(12)
	check_equal(all.get_bound_node(1).label, "kept")
	all.get_bound_node(1).queue_free()
	await ticks(3)
	check_equal(all.get_entity_count(), 0)


func test_a_zones_own_entity_stays_bound_to_its_root():
	var text = '[gd_scene format=3]\n[node name="Zone" type="Node3D"]\n'
	text += '[node name="Set" type="LoamEntities" parent="."]\n'
	text += '[node name="Kept" type="LoamPersistent" parent="Set"]\n'
	var scene = load(temporary_file(text.to_utf8_buffer(), "tscn"))
	var zone = add(scene.instantiate())
	await ticks(2)
	zone.get_node("Set").bind(zone.get_node("Set").spawn(), zone)
	zone.queue_free()
	await ticks(2)
	zone = add(scene.instantiate())
	await ticks(12)
	check_equal(zone.get_node("Set").find_entity(zone), 1)
