extends "../support/specimens.gd"
## No property or method of Loam's panics, whatever value of the right type it is given.

const NUMBERS := [NAN, INF, -1e30, -1.0, 0.0]
## By type. A call is given each in one place at a time, and the last in every other.
var bad = {
	TYPE_INT: [-9223372036854775807 - 1, 9223372036854775807, 1 << 32, 300, -1, 0, 1],
	TYPE_FLOAT: NUMBERS + [1e30, 1.0],
	TYPE_VECTOR2: NUMBERS.map(func(it): return Vector2.ONE * it),
	TYPE_VECTOR3: NUMBERS.map(func(it): return Vector3.ONE * it),
	TYPE_VECTOR2I: [Vector2i.MIN, Vector2i.MAX, Vector2i.ONE],
	TYPE_VECTOR3I: [Vector3i.MIN, Vector3i.MAX, Vector3i.ONE],
	TYPE_STRING: ["", "é/..:"],
	TYPE_STRING_NAME: [&"", &"é"],
	TYPE_OBJECT: [null],
	TYPE_NIL: [null, "text", -1, Vector3.INF],
	TYPE_PACKED_INT32_ARRAY: [PackedInt32Array([-1, 2147483647]), PackedInt32Array()],
	TYPE_PACKED_INT64_ARRAY: [PackedInt64Array([-1, 1 << 62]), PackedInt64Array()],
	TYPE_PACKED_VECTOR3_ARRAY: [PackedVector3Array([Vector3.INF, Vector3.ZERO]), PackedVector3Array()],
}


func values_for(info):
	if info.type == TYPE_OBJECT and info.class_name in [&"Node", &"Node3D"]:
		return [null, stage]
	return bad.get(info.type, [type_convert(null, info.type)])


func attempt(what, action):
	var logged = await log_watch.provoke_during(action)
	var panics = Array(logged).filter(func(message): return "panic" in message.to_lower())
	check_equal(panics, [], what)


func calls_of(method):
	var usual = method.args.map(func(info): return values_for(info).back())
	var calls = [usual]
	for place in usual.size():
		for value in values_for(method.args[place]).slice(0, -1):
			calls.append(usual.duplicate())
			calls[-1][place] = value
	return calls


func call_on(object, method, arguments):
	var result = object.callv(method, arguments)
	if result is Node and not result.get_parent():
		result.free()


func abuse(object):
	var type = object.get_class()
	var names = Classes.properties(type).map(func(it): return it.name)
	for property in Classes.properties(type):
		var before = object.get(property.name)
		for value in values_for(property):
			var use = func():
				object.set(property.name, value)
				await ticks(1 if object is Node and not is_same(object.get(property.name), before) else 0)
				object.set(property.name, before)
			await attempt("%s.%s = %s" % [type, property.name, value], use)
	for method in Classes.methods(type).filter(func(it): return it.name.substr(4) not in names):
		# These would write files, or open sockets.
		if method.name in ["save_json", "export_world", "connect_to_url"]:
			continue
		for arguments in calls_of(method):
			await attempt(
				"%s.%s%s" % [type, method.name, arguments], call_on.bind(object, method.name, arguments)
			)
	await attempt(type + " afterwards", ticks.bind(2))


func test_no_node_panics():
	for type in Classes.nodes().filter(func(it): return it not in DRAWN_ONLY):
		var home = home_for(type)
		await abuse(add(make(type), home))
		home.free()


func test_no_resource_panics():
	for type in Classes.native():
		if ClassDB.is_parent_class(type, "RefCounted") and ClassDB.can_instantiate(type):
			await abuse(ClassDB.instantiate(type))
	await abuse(LoamClock)
	LoamClock.reset()
