extends "../support/specimens.gd"
## What holds for every one of Loam's nodes.

const EMPTY_CALLBACKS := """extends %s
func _ready() -> void: pass
func _process(_delta: float) -> void: pass
func _physics_process(_delta: float) -> void: pass
"""


func types():
	return Classes.nodes().filter(func(type): return type not in DRAWN_ONLY)


func usage():
	await ticks(3)
	var monitors = [Performance.OBJECT_COUNT, Performance.OBJECT_ORPHAN_NODE_COUNT]
	return {
		"objects": monitors.map(Performance.get_monitor),
		"bytes": OS.get_static_memory_usage() + Performance.get_monitor(Performance.RENDER_BUFFER_MEM_USED),
	}


func cycle(type, home, count):
	for turn in count:
		var node = add(make(type), home)
		await ticks()
		node.free()


## A character has walked or fallen by now.
func stop_at(node, place):
	node.set("transform", place)
	node.set("velocity", Vector3.ZERO)


func saved(node, path):
	var scene = PackedScene.new()
	check_equal([scene.pack(node), ResourceSaver.save(scene, path)], [OK, OK])
	return FileAccess.get_file_as_string(path)


func test_each_works_under_a_script_with_empty_callbacks():
	for type in types():
		var home = home_for(type)
		var node = make(type)
		node.set_script(Props.script(EMPTY_CALLBACKS % type))
		await check_works(add(node, home), "under a script")
		home.free()


func test_each_survives_duplicate():
	for type in types():
		var home = home_for(type)
		var original = add(make(type), home)
		await ticks(2)
		var copy = original.duplicate()
		original.free()
		var players = int(type == "LoamNetwork")
		check_equal(copy.get_child_count(true), players, "the children of a copied " + type)
		await check_works(add(copy, home), "as a copy")
		home.free()


func test_each_survives_reparenting():
	for type in types():
		var first = home_for(type)
		var second = home_for(type)
		var node = add(make(type), first)
		await ticks(2)
		node.reparent(second)
		first.free()
		await check_works(node, "under a new parent")
		second.free()


func test_each_leaks_nothing_in_100_cycles():
	for type in types():
		var home = home_for(type)
		await cycle(type, home, 10)
		var before = await usage()
		await cycle(type, home, 100)
		var after = await usage()
		check_equal(after.objects, before.objects, "objects and orphans after 100 of " + type)
		check(
			after.bytes - before.bytes < 10000, "100 of %s cost %d bytes" % [type, after.bytes - before.bytes]
		)
		await check_works(add(make(type), home), "after 100 others")
		home.free()


func test_each_saves_reloads_and_saves_the_same_small_file():
	for type in types():
		var home = home_for(type)
		var path = temporary_file(PackedByteArray(), "tscn")
		var node = add(make(type), home)
		var place = node.get("transform")
		await check_works(node, "before saving")
		stop_at(node, place)
		var first = saved(node, path)
		node.free()
		var scene = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
		node = add(scene.instantiate(), home)
		await ticks(2)
		stop_at(node, place)
		check_equal(saved(node, path), first, "the second file of " + type)
		check(first.length() < 900, "%s is saved as %s" % [type, first])
		await check_works(node, "after loading")
		home.free()
