extends "../support/specimens.gd"
## `Engine.time_scale` may stop or crawl, and every system carries on afterwards.


func is_sound(value):
	if value is float:
		return not is_nan(value)
	return value.is_finite() if typeof(value) in [TYPE_VECTOR3, TYPE_TRANSFORM3D] else true


func test_each_node_comes_through_ticks_of_no_length():
	afterwards(func(): Engine.time_scale = 1)
	var path = temporary_file(PackedByteArray())
	for type in Classes.nodes().filter(func(type): return type not in DRAWN_ONLY):
		var home = home_for(type)
		var node = add(make(type), home)
		for time_scale in [0, 1, 0, 1e-6, 1e-20]:
			Engine.time_scale = time_scale
			await ticks(2)
		Engine.time_scale = 1
		for it in [node] + node.get_children(true):
			var unsound = it.get_property_list().filter(func(info): return not is_sound(it.get(info.name)))
			check_equal(unsound.map(func(info): return info.name), [], "what is not a number in a " + type)
		check_equal(LoamSave.save_game(path), OK, "saving a " + type)
		await check_works(node, "after a hit-stop")
		home.free()
