extends "../support/case.gd"
## The terrain's settings, water and biomes, its roads and holes, and what the navigation baker sees of it.

const Props := preload("../support/props.gd")

var terrain


func test_water_and_biomes_can_be_asked_about():
	terrain = add(Props.terrain())
	check_equal([terrain.get_water_level(), terrain.water_depth_at(0, 0)], [0.0, 0.0])
	check_equal(terrain.water_depth_at(0, -68), -terrain.height_at(0, -68))
	check_equal(terrain.biome_at(0, 0), LoamTerrain3D.BIOME_MEADOW)
	check_equal(terrain.biome_at(-130, -350), LoamTerrain3D.BIOME_FOREST)
	check(terrain.moisture_at(0, -57) > terrain.moisture_at(0, -10), "the bank is no damper than the hill")
	var bank = terrain.nearest_dry_ground(0, -64)
	check_near(bank, Vector3(0, 0.4, -58), 2.5, "the nearest bank")
	check_equal(terrain.nearest_dry_ground(0, -68, 3), Vector3.INF)
	check_logs("max_distance", terrain.nearest_dry_ground.bind(0, 0, 5000))
	check_equal(check_logs("finite", terrain.biome_at.bind(NAN, 0)), -1)


func test_an_edit_to_the_settings_reaches_the_collision_by_the_next_tick():
	terrain = add(Props.terrain())
	var before = terrain.height_at(1, 1)
	terrain.settings = LoamTerrainSettings.new()
	check_equal(terrain.height_at(1, 1), before)
	terrain.settings.hill_height = 200
	await ticks()
	check(terrain.height_at(1, 1) > before + 5, "the hill has not grown")
	check_near(Props.ray_down(stage, 1, 1).position.y, terrain.height_at(1, 1), 0.03)


func test_a_bad_setting_is_named_once_and_the_land_stays():
	terrain = add(Props.terrain())
	terrain.settings = LoamTerrainSettings.new()
	terrain.settings.hill_height = 90
	var before = terrain.height_at(1, 1)
	terrain.settings.lakes = NAN
	check_equal(check_logs("lakes must be from 0 to 1", terrain.height_at.bind(1, 1)), before)
	await ticks(3)


func test_each_preset_is_its_own_land_and_is_saved_as_its_values():
	terrain = add(Props.terrain())
	terrain.settings = LoamTerrainSettings.new()
	var heights = {}
	for preset in range(1, 5):
		terrain.settings.preset = preset
		heights[terrain.height_at(0, -600)] = true
		var path = temporary_file(PackedByteArray(), "tres")
		ResourceSaver.save(terrain.settings, path)
		check("preset" not in FileAccess.get_file_as_string(path), "the preset is in the file")
		check_equal(load(path).preset, preset)
	check_equal(heights.size(), 4)
	terrain.settings.lakes = 0.123
	check_equal(terrain.settings.preset, LoamTerrainSettings.PRESET_CUSTOM)
	check_logs("preset must be from 0 to 4", func(): terrain.settings.preset = 5)


func test_a_road_follows_its_curve_and_its_node():
	terrain = add(Props.terrain())
	var natural = terrain.height_at(20, 0)
	var road = add(LoamTerrainRoad3D.new())
	road.follow_ground = false
	check_equal(terrain.height_at(20, 0), natural)
	road.curve = Props.curve([Vector3(0, 30, 0), Vector3(9, 30, 0)])
	check_equal(terrain.height_at(20, 0), natural)
	road.curve.add_point(Vector3(40, 30, 0))
	check_near(terrain.height_at(20, 0), 30, 0.001)
	road.position.y = 2
	terrain.finish_loading()
	check_near(Props.ray_down(stage, 20, 0).position.y, 32, 0.03)
	road.scale = Vector3.ONE * 5000
	check_equal(check_logs("the length must be", terrain.height_at.bind(20, 0)), natural)
	road.free()


func test_bodies_and_characters_fall_through_a_hole():
	terrain = add(Props.terrain())
	add(LoamTerrainHole3D.new()).size = Vector2(8, 8)
	add(Props.ground())
	var crate = add(Props.box(Vector3(1.5, 10, 0), Vector3.ONE, RigidBody3D.new()))
	var character = add(Props.character(Vector3(-1.5, 10, 0)))
	await ticks(150)
	check_near(crate.position.y, 0.5, 0.05)
	check_near(character.position.y, 0.0, 0.05)


func test_a_character_beyond_the_precise_range_warns_once():
	var character = add(Props.character(Vector3(15990, 0, 0)))
	await ticks(2)
	character.teleport(Vector3(16010, 0, 0))
	var logged = await log_watch.provoke_during(ticks.bind(5))
	check(logged.size() == 1 and "16000 m from the origin" in logged[0], "it logged %s" % [logged])


func baked_region(place, bounds):
	var region = add(NavigationRegion3D.new())
	region.position = place
	region.navigation_mesh = NavigationMesh.new()
	region.navigation_mesh.filter_baking_aabb = bounds
	terrain = add(Props.terrain(), region)
	add(LoamScatter3D.new(), terrain)
	region.bake_navigation_mesh(false)
	return region


## How far the navigation mesh is from the ground at a place.
func gap_at(region, x, z):
	var point = Vector3(x, terrain.height_at(x, z), z)
	return NavigationServer3D.region_get_closest_point(region.get_rid(), point).distance_to(point)


func test_the_baker_sees_the_ground_but_not_the_river_or_a_trunk():
	var region = baked_region(Vector3(10, 3, -40), AABB(Vector3(-20, -20, -40), Vector3(50, 50, 90)))
	for tick in 600:
		if NavigationServer3D.region_get_bounds(region.get_rid()).has_volume():
			break
		await ticks()
		OS.delay_msec(2)
	var scatter = terrain.get_child(0)
	var trunk = scatter.get_item_transform(scatter.find_items(Vector3.ZERO, 30, 0)[0]).origin
	check(gap_at(region, 5, -30) < 0.7, "there is no mesh on the meadow")
	check(gap_at(region, 0, -68) > 4, "there is a mesh in the river")
	var nearest = NavigationServer3D.region_get_closest_point(region.get_rid(), trunk)
	check_near((nearest - trunk).slide(Vector3.UP).length(), 0.9, 0.5, "the gap round the trunk")


func test_a_bake_with_no_bounds_takes_128_m_and_a_huge_one_is_refused():
	var vertices = baked_region(Vector3.ZERO, AABB()).navigation_mesh.vertices
	check_near(Array(vertices).map(func(vertex): return vertex.x).max(), 63.5, 0.6)
	check_logs("several regions", baked_region.bind(Vector3.ZERO, AABB(Vector3.ZERO, Vector3.ONE * 9000)))
