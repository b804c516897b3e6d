extends "../support/case.gd"
## LoamDungeon3D: loading plans, refusing bad ones, and the level as Godot's physics sees it.

const Props := preload("../support/props.gd")
## The stock plan's 118, and three for the demo's entrance.
const BOXES := 121
const CELLAR := '{"format": 1, "rooms": [{"name": "cellar", "x": [0, 4], "z": [0, 4], "floor": -2}]}'

var dungeon


func add_meat_plant():
	dungeon = add(LoamDungeon3D.new())
	check_equal(dungeon.load_plan(Props.MEAT_PLANT), OK)


func floor_height(x, z, from = 2.4):
	return Props.ray(stage, Vector3(x, from, z), Vector3(x, from - 10, z)).get("position", Vector3.INF).y


func test_the_meat_plant_is_a_few_boxes_and_no_nodes():
	add_meat_plant()
	check_equal([dungeon.get_box_count(), dungeon.get_triangle_count()], [BOXES, 854])
	check_equal([dungeon.get_child_count(true), dungeon.get_plan_errors().size()], [0, 0])


func test_every_room_has_its_floor_and_its_ceiling():
	add_meat_plant()
	for room in JSON.parse_string(dungeon.plan.json).rooms:
		# Clear of both ramps.
		var z = room.z[0] + 1 if room.name == "drain_ramp" else room.z[1] - 1
		var inside = Vector3(room.x[0] + 1, room.floor + 1, z)
		var above = Props.ray(stage, inside, inside + Vector3.UP * 20)
		check_near(floor_height(inside.x, z, inside.y), room.floor, 0.001, room.name)
		check_near(above.position.y, room.floor + room.height, 0.001, room.name)
		check_equal(above.collider, dungeon)


func test_a_file_of_format_2_opens_whole():
	var path = "res://tests/fixtures/plan_2.json"
	dungeon = add(LoamDungeon3D.new())
	check_equal([dungeon.load_plan(path), dungeon.plan.json], [OK, FileAccess.get_file_as_string(path)])
	for place in [[0, -4, 0.0], [2.5, -2.5, 1.5], [-2, -2, -2.0], [0, -6.1, 0.2], [0, -6.3, 0.2]]:
		check_near(floor_height(place[0], place[1], 7.0), place[2], 0.001, str(place))
	check_equal([dungeon.get_door(0).key, dungeon.get_furnishings(0)[0].item], [&"brass", &"brass"])


func test_a_ramp_is_a_wedge():
	add_meat_plant()
	check_near(floor_height(-12, -45), 0.75, 0.002)
	check_near(floor_height(-12, -68.5), 0.375, 0.002)


func test_no_ray_escapes_from_inside():
	add_meat_plant()
	var random = RandomNumberGenerator.new()
	random.seed = 2
	for room in JSON.parse_string(dungeon.plan.json).rooms.slice(1):
		var centre = Vector3(room.x[0] + room.x[1], 2 * room.floor + 4, room.z[0] + room.z[1]) / 2
		for attempt in 200:
			var way = Vector3(random.randfn(), random.randfn(), random.randfn()).normalized()
			var hit = Props.ray(stage, centre, centre + way * 200)
			var at_entrance = Plane(Vector3.BACK, -7.75).intersects_ray(centre, way)
			var leaves_by_the_door = at_entrance and absf(at_entrance.x) < 1.5
			check(hit or leaves_by_the_door, "a ray leaves %s along %s" % [room.name, way])


func test_the_level_moves_with_its_node():
	add_meat_plant()
	dungeon.transform = Transform3D(Basis(Vector3.UP, PI), Vector3(100, 1, 0))
	var walker = add(Props.character(Vector3(100, 2, 14)))
	await ticks(60)
	check_near(walker.position.y, 1.0, 0.02)
	check_near(floor_height(103, 14), 1.0, 0.001)
	check_equal(floor_height(0, -14), INF)


func test_a_plan_loaded_outside_the_tree_stands_on_entering():
	dungeon = LoamDungeon3D.new()
	dungeon.load_plan(Props.MEAT_PLANT)
	add(dungeon)
	check_near(floor_height(0, -14), 0.0, 0.001)
	stage.remove_child(dungeon)
	check_equal(floor_height(0, -14), INF)
	dungeon.free()


func test_a_saved_scene_holds_the_plan_and_nothing_generated():
	add_meat_plant()
	var scene = PackedScene.new()
	scene.pack(dungeon)
	var path = temporary_file(PackedByteArray(), "tscn")
	ResourceSaver.save(scene, path)
	var copy = add(ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE).instantiate())
	check_equal([copy.plan.json, copy.get_box_count()], [dungeon.plan.json, BOXES])
	check(FileAccess.get_size(path) < 3 * dungeon.plan.json.length(), "the scene holds more than the plan")


func test_a_file_from_notepad_gives_the_same_level():
	var text = FileAccess.get_file_as_string(Props.MEAT_PLANT).replace("\n", "\r\n")
	dungeon = add(LoamDungeon3D.new())
	var marked = PackedByteArray([0xEF, 0xBB, 0xBF]) + text.to_utf8_buffer()
	check_equal([dungeon.load_plan(temporary_file(marked)), dungeon.get_box_count()], [OK, BOXES])


func test_a_bad_plan_names_its_fault_and_leaves_the_level_standing():
	add_meat_plant()
	var plan = dungeon.plan
	var faults = {
		"line 2": '{"format": 1,\n"rooms": [}',
		"hieght": CELLAR.replace('"floor"', '"hieght"'),
		"'cellar'": CELLAR.replace("[0, 4]", "[4, 4]"),
		"format": CELLAR.replace("1", "3"),
	}
	for words in faults:
		var path = temporary_file(faults[words].to_utf8_buffer())
		check_equal(check_logs(words, func(): return dungeon.load_plan(path)), ERR_PARSE_ERROR)
		check(words in dungeon.get_plan_errors()[0], "the errors are %s" % dungeon.get_plan_errors())
	var error = check_logs("res://nowhere.json", func(): return dungeon.load_plan("res://nowhere.json"))
	check_equal([error, dungeon.plan, dungeon.get_box_count()], [ERR_FILE_NOT_FOUND, plan, BOXES])
	check_near(floor_height(0, -14), 0.0, 0.001)
	check_equal([dungeon.load_plan(Props.MEAT_PLANT), dungeon.get_plan_errors().size()], [OK, 0])


func test_a_thousand_rooms_fit_in_a_few_bodies():
	dungeon = add(LoamDungeon3D.new())
	check_equal(dungeon.load_plan("res://benchmarks/plans/grid_1000.json"), OK)
	check(dungeon.get_box_count() <= 12581, "it has %d boxes" % dungeon.get_box_count())
	var everywhere = PhysicsShapeQueryParameters3D.new()
	everywhere.shape = BoxShape3D.new()
	everywhere.shape.size = Vector3(5000, 100, 5000)
	var bodies = {}
	for hit in Props.space_of(stage).intersect_shape(everywhere, 20_000):
		bodies[hit.rid] = true
	check(bodies.size() in range(1, 200), "there are %d bodies" % bodies.size())


func test_its_baked_copy_is_ordinary_nodes_that_collide_alike_and_can_be_saved():
	add_meat_plant()
	var brick = StandardMaterial3D.new()
	dungeon.materials = {"rust": brick}
	dungeon.position.y = 3
	var baked = dungeon.bake_to_nodes()
	var scene = PackedScene.new()
	check_equal(scene.pack(baked), OK)
	baked.free()
	var places = [[-12, -45], [0, -14], [-12, -55], [19, -74]]
	var heights = func(): return places.map(func(at): return snappedf(floor_height(at[0], at[1], 5.4), 0.01))
	var before = heights.call()
	var triangles = dungeon.get_triangle_count()
	dungeon.free()
	baked = add(scene.instantiate())
	await ticks(2)
	check_equal(heights.call(), before)
	check_equal(baked.find_children("", "CollisionShape3D").size(), BOXES + 2)
	check(baked.find_children("", "OccluderInstance3D").size() > 1, "it is not in sections with occluders")
	for mesh in baked.find_children("", "MeshInstance3D").map(func(it): return it.mesh):
		triangles -= mesh.get_faces().size() / 3
		check(
			mesh.surface_get_format(0) & Mesh.ARRAY_FORMAT_TEX_UV2 and mesh.lightmap_size_hint.x > 0, "no UV2"
		)
		check_equal(mesh.surface_get_material(mesh.surface_find_by_name("rust")), brick)
	check_equal(triangles, 0, "the triangles that were left out")
