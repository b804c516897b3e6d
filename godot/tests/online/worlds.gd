extends "../support/online.gd"


func test_a_scene_that_is_not_the_servers_is_refused_in_words():
	add(LoamScatter3D.new(), add(Props.terrain()))
	var own = await join(client(), (await serve()).port)
	var words = "".join(own.get_meta("rejected"))
	check("differs from this game's in its scatter" in words, words)
	check_equal([own.get_meta("joined"), own.get_player_id()], [[], 0])


## Each thing stands on a lane of its own. One walker is solo, and one is online.
func test_an_exported_scene_stops_a_player_just_where_it_does_in_solo_play():
	var terrain = add(made(Props.terrain(), {"world_seed": 5}))
	add(made(LoamTerrainPad3D.new(), {"position": Vector3(0, 30, 0), "size": Vector2(30, 30)}))
	add(made(LoamTerrainRoad3D.new(), {"curve": Props.curve([Vector3(40, 0, 0), Vector3(60, 0, 9)])}))
	var library = MeshLibrary.new()
	library.create_item(0)
	library.set_item_shapes(0, [BoxShape3D.new(), Transform3D(Basis.from_scale(Vector3.ONE * 2))])
	var grid = made(GridMap.new(), {"mesh_library": library, "position": Vector3(-1, 0, -1)})
	grid.set_cell_item(Vector3i.ZERO, 0)
	var things = [
		Props.box(Vector3.UP, Vector3.ONE * 2),
		made(
			CSGCylinder3D.new(),
			{"use_collision": true, "radius": 1.5, "height": 4.0, "sides": 4, "rotation": Vector3.UP * PI / 4}
		),
		made(LoamWall3D.new(), {"scale": Vector3.ONE * 0.5}),
		made(LoamFloor3D.new(), {"position": Vector3.UP, "scale": Vector3(0.5, 8, 0.5)}),
		made(LoamDungeon3D.new(), {"plan": Props.hall(), "position": Vector3(2.5, 0, 0)}),
		grid,
	]
	var way = func(index): return Vector3.FORWARD.rotated(Vector3.UP, index * TAU / things.size())
	for index in things.size():
		var lane = made(Node3D.new(), {"position": Vector3.UP * 30 + way.call(index) * 7})
		add(things[index], add(made(lane, {"rotation": Vector3.UP * index * TAU / things.size()})))
	await ticks(3)
	var path = temporary_file(PackedByteArray())
	var exporter = client()
	exporter.character.position.y = 30
	check_equal(exporter.export_world(path), OK)
	exporter.character.free()
	var server = await serve(["--world", path])
	var pairs = []
	for index in things.size():
		# Half of them go by the file, and half by the scene.
		var own = await join(client({"world_file": path if index % 2 else ""}), server.port)
		pairs.append([own.character, add(Props.character(own.character.position))])
	for body in pairs.reduce(func(all, it): return all + it):
		body.collision_layer = 0
	var steer = func():
		for index in pairs.size():
			for body in pairs[index]:
				body.desired_velocity = (
					(way.call(index) * 9 - body.position).slide(Vector3.UP).normalized() * 5
				)
	await each_tick(4, steer)
	for index in pairs.size():
		check_near(
			pairs[index][0].position,
			pairs[index][1].position,
			0.1,
			"the place at " + things[index].get_class()
		)
		check(
			flat_distance(pairs[index][0].position, way.call(index) * 9) > 1.5,
			"it went through " + things[index].get_class()
		)
	check_equal(terrain.world_seed, 5)


func test_an_exported_tree_stops_a_player():
	var terrain = add(Props.terrain())
	var scatter = add(LoamScatter3D.new(), terrain)
	var root = scatter.get_item_transform(scatter.find_items(Vector3.ZERO, 200, 0)[0]).origin
	var own = client()
	own.character.position = root + Vector3(2, 1, 0)
	var path = temporary_file(PackedByteArray())
	own.export_world(path)
	await join(own, (await serve(["--world", path])).port)
	own.character.desired_velocity.x = -3
	var gaps = []
	await each_tick(2, func(): gaps.append(flat_distance(own.character.position, root)))
	check(gaps.min() > 0.6 and gaps.min() < 1.0, "it came within %s m of the trunk's middle" % gaps.min())


func test_a_server_agrees_about_edited_land_a_lake_and_a_row_of_scenes():
	var terrain = add(Props.terrain())
	terrain.flatten(Vector3.UP * 20, 60)
	terrain.biomes = [made(LoamBiome.new(), {"preset": LoamBiome.PRESET_DESERT})]
	add(made(LoamTerrainLake3D.new(), {"position": Vector3(0, 20, 100)}))
	var row = Props.row(made(LoamScatterRule.new(), {"scene": Props.gate_scene()}), 2)
	add(row, add(made(LoamScatter3D.new(), {"rules": [null]}), terrain))
	var own = client()
	own.character.position = Vector3(7, 20.1, 2)
	var path = temporary_file(PackedByteArray())
	own.export_world(path)
	await join(own, (await serve(["--world", path])).port)
	check_equal(own.get_meta("rejected"), [])
	own.character.desired_velocity.z = -3
	await each_tick(2)
	check_near(own.character.position, Vector3(7, 20, 0.6), 0.15, "its place by the second gate's post")
