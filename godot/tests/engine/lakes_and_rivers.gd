extends "../support/saves.gd"
## What floats and swims in the water that a user places, and what an exported world has of a user's land.

const BENDS := [Vector3(0, 40, 0), Vector3(30, 39, 0), Vector3(45, 38, 15), Vector3(45, 37, 60)]


func crate(place):
	return add(made(Props.box(place, Vector3.ONE, RigidBody3D.new()), {"mass": 500}))


func test_a_crate_floats_at_a_lakes_own_level_and_follows_it_when_it_moves():
	var terrain = add(Props.terrain())
	var lake = add(made(LoamTerrainLake3D.new(), {"position": Vector3.UP * 30}))
	var body = crate(Vector3.UP * 31)
	for level in [30.0, 29.0]:
		lake.position.y = level
		await ticks(420)
		check_near(body.position, Vector3.UP * level, 0.1)
		check_equal([terrain.water_level_at(0, 0), terrain.water_level_at(200, 0)], [level, 0.0])


func test_a_river_carries_a_crate_and_a_swimmer_round_its_bends():
	add(Props.terrain())
	var settings = {"curve": Props.curve(BENDS), "follow_ground": false, "speed": 4, "depth": 3}
	add(made(LoamTerrainRiver3D.new(), settings))
	var swimmer = add(Props.character(Vector3(8, 39, 0)))
	swimmer.motion_profile = made(LoamMotionProfile.new(), {"can_swim": true})
	var body = crate(Vector3(2, 40, 1))
	await ticks(1260)
	for carried in [body, swimmer]:
		check(absf(carried.position.x - 45) < 3 and carried.position.z > 25, "it is at %s" % carried.position)


func test_an_exported_world_holds_water_biomes_and_rows():
	var terrain = add(Props.terrain())
	var plain = temporary_file(PackedByteArray())
	var own = temporary_file(PackedByteArray())
	var scatter = add(LoamScatter3D.new(), terrain)
	check_equal(add(LoamClient.new()).export_world(plain), OK)
	terrain.biomes = [made(LoamBiome.new(), {"preset": LoamBiome.PRESET_SNOW})]
	add(Props.row(made(LoamScatterRule.new(), {"scene": Props.gate_scene()}), 3), scatter)
	add(made(LoamTerrainLake3D.new(), {"position": Vector3(90, 30, 0)}))
	add(made(LoamTerrainRiver3D.new(), {"curve": Props.curve(BENDS)}))
	check_equal(add(LoamClient.new()).export_world(own), OK)
	var worlds = [plain, own].map(func(file): return JSON.parse_string(FileAccess.get_file_as_string(file)))
	check_equal([worlds[0].format, worlds[1].format], [1.0, 2.0])
	var land = worlds[1].terrain
	var gate = land.scatter[0].species[-1]
	check_equal([land.lakes, land.rivers, land.habitats, gate.more_bodies].map(len), [1, 1, 1, 1])
	check(gate.region.has("path"), "the row has no path")


func test_fish_swim_in_a_lake_on_a_hill():
	var land = add(Props.terrain())
	add(made(LoamTerrainLake3D.new(), {"position": Vector3(0, 60, 0)}))
	add(Props.camera(Vector3(0, 65, 0)))
	var fish = add(made(LoamFish3D.new(), {"view_distance": 20.0}), land)
	await ticks(120)
	check(fish.get_positions().size() > 0, "there are no fish")
	for place in fish.get_positions():
		check(place.y < 60 and place.y > land.height_at(place.x, place.z), "a fish is at %s" % place)
