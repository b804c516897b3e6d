extends "../support/saves.gd"
## Random sequences of every call of LoamEntities, beside a model in dictionaries. Some calls are wrong.

const DEFAULTS := {
	&"a": {&"count": 1, &"size": 0.5, &"place": Vector3.ONE},
	&"b": {&"word": "w", &"is_on": false, &"list": [], &"rate": 2.0},
	&"tag": {},
}
const FLAGS := {&"likes": 0, &"part_of": LoamEntities.CASCADE, &"sits_on": LoamEntities.EXCLUSIVE}
const NUMERIC := [&"a.count", &"a.size", &"a.place", &"b.rate"]

var dice := RandomNumberGenerator.new()
var real
## By id, each component's values. Then each [source, relation, target], and each bound entity's target.
var model = {}
var links = []
var bound = {}
var last_id = 0
var heard = []
var wanted = []
var called = {}
var crowd
var nodes = []


func pick(list):
	return list[dice.randi() % list.size()]


func any_value(like):
	var number = dice.randi_range(-2, 2)
	var all = [number, number / 2.0, Vector3(number, 1, dice.randi() % 2), str(number), number > 0, [number]]
	return all.filter(func(it): return typeof(it) == typeof(like))[0]


func some_values(component):
	var values = {}
	for field in DEFAULTS[component].keys().filter(func(_it): return dice.randf() < 0.5):
		values[field] = any_value(DEFAULTS[component][field])
	return values


func having(component):
	return model.keys().filter(func(id): return component in model[id])


## In order, or in any and with repeats.
func some(ids):
	if ids and dice.randf() < 0.3:
		return range(dice.randi() % 6).map(func(_it): return pick(ids))
	var share = pick([0.1, 0.5, 1.0])
	return ids.filter(func(_it): return dice.randf() <= share)


func ask(method, arguments = []):
	called[method] = true
	return real.callv(method, arguments)


func expect(method, arguments, value):
	var found = ask(method, arguments)
	check_equal(Array(found) if value is Array else found, value, "%s%s" % [method, arguments])


func put(id, component, values):
	var before = model[id].get(component)
	model[id][component] = (DEFAULTS[component] if before == null else before).merged(values, true)
	if before == null or var_to_bytes(before.values()) != var_to_bytes(model[id][component].values()):
		wanted.append([component, "added" if before == null else "changed", id, model[id][component]])


func take(id, component):
	if component in model[id]:
		wanted.append([component, "removed", id, model[id][component]])
		model[id].erase(component)


func cut(is_it):
	for link in links.filter(is_it):
		links.erase(link)
		wanted.append([link[1], "unlinked", link[0], link[2]])


func ends(id, relation, side):
	var found = links.filter(func(it): return it[side] == id and it[1] == relation)
	found = found.map(func(it): return it[2 - side])
	found.sort()
	return found


func kill(id):
	if id in model:
		var parts = ends(id, &"part_of", 2)
		DEFAULTS.keys().map(func(it): take(id, it))
		cut(func(it): return id in [it[0], it[2]])
		model.erase(id)
		bound.erase(id)
		parts.map(kill)


func column(ids, field):
	return ids.map(func(id): return model[id][field.get_slice(".", 0)][field.get_slice(".", 1)])


func _do_spawn():
	var components = {}
	for component in some(DEFAULTS.keys()):
		components[component] = some_values(component)
	var count = pick([-1, -1, 0, 3, 70, 130])
	if count >= 0 and &"b" in components:
		components.b.erase(&"list")
	var ids = [ask("spawn", [components])] if count < 0 else ask("spawn_many", [count, components])
	check_equal(ids.size(), absi(count))
	for id in ids:
		check(id > last_id, "an id came again")
		last_id = id
		model[id] = {}
		components.keys().map(func(it): put(id, it, components[it]))


func _do_despawn():
	var ids = some(model.keys()) if dice.randf() < 0.4 else [pick(model.keys())]
	var is_one = ids.size() == 1
	ask("despawn" if is_one else "despawn_many", ids if is_one else [ids])
	ids.map(kill)


func _do_one_component():
	var id = pick(model.keys())
	var component = pick(DEFAULTS.keys())
	var values = some_values(component)
	expect("has_component", [id, component], component in model[id])
	if dice.randf() < 0.3:
		ask("remove_component", [id, component])
		take(id, component)
	else:
		ask(
			"set_component" if component in model[id] and dice.randi() % 2 else "add_component",
			[id, component, values]
		)
		put(id, component, values)
	var names = DEFAULTS.keys().filter(func(it): return it in model[id]).map(func(it): return String(it))
	expect("get_component_names", [id], (["bound"] if id in bound else []) + names)


func _do_many_components():
	var ids = model.keys().filter(func(_it): return dice.randf() < 0.6)
	if dice.randf() < 0.4:
		var component = pick(DEFAULTS.keys())
		ask("remove_component_many", [ids + ids.slice(0, 2), component])
		ids.map(func(id): take(id, component))
	else:
		var counts = ids.map(func(_it): return any_value(0))
		ask("add_component_many", [ids, &"a", {&"count": PackedInt32Array(counts), &"size": 3}])
		range(ids.size()).map(func(it): put(ids[it], &"a", {&"count": counts[it], &"size": 3.0}))


func _do_value():
	var component = pick([&"a", &"b"])
	var name = pick(DEFAULTS[component].keys())
	var field = "%s.%s" % [component, name]
	var value = any_value(DEFAULTS[component][name])
	for id in some(having(component)).slice(0, 2):
		expect("get_value", [id, field], column([id], field)[0])
		ask("set_value", [id, field, value])
		put(id, component, {name: value})


func _do_arithmetic():
	var field = pick(NUMERIC)
	var component = StringName(field.get_slice(".", 0))
	var name = StringName(field.get_slice(".", 1))
	var like = DEFAULTS[component][name]
	var ids = having(&"a").filter(func(id): return &"b" in model[id])
	ids = (
		Array(ask("query", [[&"a", &"b"]]))
		if dice.randi() % 2
		else ids.filter(func(_it): return dice.randi() % 2)
	)
	var other = pick([&"a.size", &"b.rate"]) if like is float else field
	var one = any_value(like)
	var each = ids.map(func(_it): return any_value(like))
	var operand = pick([[one, ids.map(func(_it): return one)], [each, each], [other, column(ids, other)]])
	var top = Vector3.ONE * 9 if like is Vector3 else like * 0 + 9
	var limit = func(a, b): return a.max(b).min(top) if a is Vector3 else min(max(a, b), top)
	var ways = [["set_column", [], func(_a, b): return b], ["add_column", [2], func(a, b): return a + b * 2]]
	ways += [["multiply_column", [], func(a, b): return a * b], ["clamp_column", [top], limit]]
	var way = pick(
		ways + ([] if like is int else [["lerp_column", [0.5], func(a, b): return a + (b - a) * 0.5]])
	)
	var before = column(ids, field)
	ask(way[0], [ids, field, operand[0]] + way[1])
	var after = Array(real.get_column(ids, field))
	check_equal(
		after, range(ids.size()).map(func(it): return way[2].call(before[it], operand[1][it])), way[0]
	)
	# They may differ in the sign of a zero.
	range(ids.size()).map(func(it): put(ids[it], component, {name: after[it]}))


func _do_reading():
	var ids = some(having(&"a"))
	var counts = column(ids, &"a.count")
	expect("get_column", [ids, &"a.count"], counts)
	expect("sum_column", [ids, &"a.count"], counts.reduce(func(a, b): return a + b, 0))
	var signs = {"<": [-1], "<=": [-1, 0], "==": [0], "!=": [-1, 1], ">=": [0, 1], ">": [1]}
	var symbol = pick(signs.keys())
	var limit = pick([0, 0.5])
	var passes = func(id): return int(signf(model[id].a.count - limit)) in signs[symbol]
	expect("filter", [ids, &"a.count", symbol, limit], ids.filter(passes))
	expect(
		"filter_near",
		[ids, &"a.place", Vector3.ONE, 1.1],
		ids.filter(func(id): return model[id].a.place.distance_to(Vector3.ONE) <= 1.1)
	)


func _do_link():
	for turn in 4:
		var link = [pick(model.keys().slice(-9)), pick(FLAGS.keys()), pick(model.keys().slice(-9))]
		var is_alike = func(it): return it[0] == link[0] and it[1] == link[1]
		var choice = dice.randi() % 6
		if choice < 2:
			ask("unlink", link.slice(0, 2 + choice))
			cut(func(it): return it == link if choice else is_alike.call(it))
		else:
			ask("link", link)
			cut(func(it): return link[1] == &"sits_on" and is_alike.call(it) and it != link)
			if link not in links:
				links.append(link)
				wanted.append([link[1], "linked", link[0], link[2]])
		expect("targets", link.slice(0, 2), ends(link[0], link[1], 0))
		expect("sources", [link[2], link[1]], ends(link[2], link[1], 2))
		expect("get_target_column", [[link[0]], link[1]], (ends(link[0], link[1], 0) + [-1]).slice(0, 1))


func _do_query():
	var terms = DEFAULTS.keys() + FLAGS.keys() + links.slice(0, 2).map(func(it): return it.slice(1))
	var lists = [0, 1].map(func(_it): return range(dice.randi() % 3).map(func(_term): return pick(terms)))
	var matches = func(id, term):
		if term is Array:
			return [id] + term in links
		return not ends(id, term, 0).is_empty() if term in FLAGS else term in model[id]
	var is_found = func(id):
		return (
			lists[0].all(func(it): return matches.call(id, it))
			and not lists[1].any(func(it): return matches.call(id, it))
		)
	expect("query", lists, model.keys().filter(is_found))


func _do_bind():
	var id = pick(model.keys())
	var target = pick([[pick(nodes), -1], [crowd, pick(crowd.get_agent_ids())]])
	var holder = bound.find_key(target)
	expect("find_entity", target, holder if holder else -1)
	if holder:
		ask("unbind", [holder])
		bound.erase(holder)
	ask("bind" if target[1] < 0 else "bind_agent", [id] + target.slice(0, 1 if target[1] < 0 else 2))
	bound[id] = target
	expect("get_bound_node", [id], target[0])


func _do_mistake():
	var id = pick(model.keys())
	var dead = pick(range(-1, last_id + 2).filter(func(it): return it not in model))
	var mistakes = [
		[str(dead), "despawn_many", [[id, dead]]],
		[str(dead), "link", [id, &"likes", dead]],
		[str(dead), "add_component_many", [[id, dead], &"tag"]],
		["'c'", "spawn", [{&"a": {}, &"c": {}}]],
		["'depth'", "add_component", [id, &"a", {&"count": 7, &"depth": 1}]],
		["'a.size'", "spawn_many", [2, {&"tag": {}, &"a": {&"size": [1.0, "big"]}}]],
		["'a.size'", "spawn_many", [2, {&"a": {&"size": PackedFloat32Array([1])}}]],
		["'a.count'", "clamp_column", [having(&"a"), &"a.count", 5, 5.5]],
		["'b'", "define", [&"b", {&"word": 1}]],
	]
	var mistake = pick(mistakes)
	check_logs(mistake[0], ask.bind(mistake[1], mistake[2]))


func _do_save_and_load():
	if dice.randf() < 0.3:
		save()
		var observers_heard = heard.size()
		last_id = real.spawn()
		restore()
		check_equal([real.is_alive(last_id), heard.size()], [false, observers_heard])


func compare():
	var as_text = func(list): return list.map(func(it): return str(it))
	var lists = [as_text.call(heard), as_text.call(wanted)]
	lists.map(func(it): it.sort())
	check_equal(lists[0], lists[1], "what the observers heard")
	heard.clear()
	wanted.clear()
	expect("query", [[]], model.keys())
	expect("get_entity_count", [], model.size())
	for component in DEFAULTS:
		expect("query", [[component]], having(component))
		for id in having(component).slice(dice.randi() % 9, 1 << 30, 9):
			expect("get_component", [id, component], model[id][component])
	var id = dice.randi_range(0, last_id + 1)
	expect("is_alive", [id], id in model)


func begin(number):
	dice.seed = number
	stage.get_children().map(func(it): it.free())
	real = add(made(LoamEntities.new(), {"name": "Set%d" % number}))
	crowd = add(made(LoamCrowd3D.new(), {"name": "Crowd%d" % number}))
	range(3).map(func(it): crowd.add_agent(Vector3.RIGHT * it))
	nodes = range(3).map(func(it): return add(made(Node3D.new(), {"name": "Node%d" % it})))
	[model, links, bound].map(func(it): it.clear())
	last_id = 0
	var note = func(first, second, name, word): heard.append([name, word, first, second])
	for name in DEFAULTS.keys() + FLAGS.keys():
		expect("is_defined", [name], false)
		ask("define" if name in DEFAULTS else "define_relation", [name, DEFAULTS.get(name, FLAGS.get(name))])
		for word in ["added", "changed", "removed"] if name in DEFAULTS else ["linked", "unlinked"]:
			ask("on_" + word, [name]).connect(note.bind(name, word))


func test_it_does_what_the_model_does():
	var steps = (
		get_method_list().map(func(it): return it.name).filter(func(it): return it.begins_with("_do_"))
	)
	for number in 12:
		begin(number)
		for turn in 120:
			var step = pick(steps) if model else "_do_spawn"
			call(step)
			compare()
			if not check(failures.is_empty(), "seed %d failed at %s, turn %d" % [number, step, turn]):
				return
	var methods = ClassDB.class_get_method_list("LoamEntities", true).map(func(it): return it.name)
	check_equal(methods.filter(func(it): return it not in called and not it.ends_with("et_components")), [])
