extends "../support/case.gd"
## The shipped grass on blue ground, so that every green pixel is a blade.

const Props := preload("../support/props.gd")
const Studio := preload("../support/studio.gd")
const GROUND := """
uniform float lift;
void vertex() { VERTEX.y += lift; }
void fragment() { ALBEDO = vec3(0.0, 0.0, 1.0); }
"""

const HILL := Vector2(-40, 1000)
const FAR_MEADOWS := [Vector2(-5000, 9000), Vector2(500, 1020)]

var studio
var terrain
var grass


func add_grass():
	studio = add(Studio.new())
	terrain = LoamTerrain3D.new()
	terrain.view_distance = 128
	terrain.material = Studio.material(GROUND)
	terrain.water_material = terrain.material
	grass = add(LoamGrass3D.new(), add(terrain, studio))
	stand_at(3, 5)


func stand_at(x, z, height = 1.7, pitch = -0.8):
	studio.camera.position = Vector3(x, terrain.height_at(x, z) + height, z)
	studio.camera.rotation.x = pitch


func cover():
	return Studio.share(await studio.picture(), Studio.is_green)


func check_covered(what):
	var found = await cover()
	check(found > 0.4, "blades cover %s of the picture %s" % [found, what])


func test_it_draws_from_the_first_frame():
	add_grass()
	await check_covered("at first")


func test_it_goes_when_hidden_thinned_out_or_removed_and_comes_back():
	add_grass()
	for change in [["visible", false, true], ["density", 0, 300]]:
		grass.set(change[0], change[1])
		check_equal(await cover(), 0.0, "cover without %s" % change[0])
		grass.set(change[0], change[2])
		await check_covered("with %s back" % change[0])
	terrain.remove_child(grass)
	check_equal(await cover(), 0.0)
	terrain.add_child(grass)
	await check_covered("back in the tree")


func test_it_travels_with_the_camera_and_each_blade_keeps_its_place():
	add_grass()
	grass.wind_strength = 0
	stand_at(31.99999, 5)
	var before = await studio.picture()
	stand_at(FAR_MEADOWS[0].x, FAR_MEADOWS[0].y)
	await check_covered("far away")
	# The window of ground has moved a step, and the camera hardly at all.
	stand_at(32, 5)
	terrain.finish_loading()
	var gap = Studio.difference(before, await studio.picture())
	check(gap < 5, "the picture differs by %s" % gap)


func test_it_is_rooted_within_2_cm_of_the_drawn_ground():
	add_grass()
	grass.wind_strength = 0
	grass.view_distance = 10
	for place in [Vector2(3, 5)] + FAR_MEADOWS:
		stand_at(place.x, place.y, -1.5, PI / 2)
		terrain.finish_loading()
		terrain.material.set_shader_parameter("lift", -0.02)
		check_equal(await cover(), 0.0, "cover from below, with the ground lowered")
		terrain.material.set_shader_parameter("lift", 0.02)
		check(await cover() > 0.0, "no root reaches the ground at %s" % place)


func test_only_wind_moves_it():
	add_grass()
	for strength in [grass.wind_strength, 0.0]:
		grass.wind_strength = strength
		var before = await studio.picture()
		await ticks(20)
		var gap = Studio.difference(before, await studio.picture())
		check(gap > 20 if strength else gap < 1, "wind of %s changes the picture by %s" % [strength, gap])


func test_culling_takes_no_blade_that_is_in_view():
	add_grass()
	grass.wind_strength = 0
	stand_at(3, 5, 1.0, -0.4)
	await check_covered("in the narrow view")
	var narrow = await studio.picture()
	var middle = Rect2i(studio.size / 2, studio.size)
	studio.size *= 2
	studio.camera.fov = 2 * rad_to_deg(atan(2 * tan(deg_to_rad(studio.camera.fov / 2))))
	var gap = Studio.difference(narrow, (await studio.picture()).get_region(middle))
	check(gap < 3, "a wider view differs by %s" % gap)


func test_pads_roads_and_holes_are_bare():
	add_grass()
	var place = Vector3(3, terrain.height_at(3, 5), 5)
	stand_at(3, 5, 2.0, -PI / 2)
	await check_covered("before any stamp")
	var stamps = [LoamTerrainPad3D.new(), LoamTerrainRoad3D.new(), LoamTerrainHole3D.new()]
	stamps[1].curve = Props.curve([Vector3.LEFT * 20, Vector3.RIGHT * 20])
	stamps[1].width = 6
	stamps[2].size = Vector2(8, 8)
	for stamp in stamps:
		stamp.position = place
		add(stamp, studio)
		check_equal(await cover(), 0.0, "cover with a " + stamp.get_class())
		stamp.free()


func test_none_grows_under_water_or_on_a_cliff():
	add_grass()
	terrain.water_material = Studio.material("void fragment() { discard; }")
	stand_at(0, -68, 4.0, -PI / 2)
	check_equal(await cover(), 0.0, "cover in the river")
	var pad = add(LoamTerrainPad3D.new(), studio)
	pad.position = Vector3(0, 80, -20)
	pad.falloff = 40
	stand_at(0, 8, 2.0, -0.5)
	studio.camera.fov = 40
	check(terrain.normal_at(0, 8).y < 0.6, "this is no cliff")
	check_equal(await cover(), 0.0, "cover on the cliff")


func test_it_is_golden_in_the_steppe():
	add_grass()
	terrain.material = Studio.material("void fragment() { ALBEDO = vec3(0.0); }")
	var is_steppe = func(x): return terrain.moisture_at(x, 0) < 0.2 and terrain.height_at(x, 0) < 50
	for x in [0, range(0, 20000, 100).filter(is_steppe)[0]]:
		stand_at(x, 0)
		var colour = Studio.mean(await studio.picture())
		check_equal(colour.r > colour.g, x > 0, "whether %s is golden" % colour)


func test_it_bends_away_from_a_character():
	add_grass()
	grass.wind_strength = 0
	stand_at(3, 5, 2.5, -PI / 2)
	# This hides whatever lies flat.
	terrain.material.set_shader_parameter("lift", 0.25)
	var middle = Rect2i(studio.size / 2 - Vector2i(8, 8), Vector2i(16, 16))
	var before = await studio.picture()
	add(Props.character(Vector3(3, terrain.height_at(3, 5), 5)), studio)
	await ticks(2)
	var after = await studio.picture()
	var covers = [before, after].map(func(it): return Studio.share(it.get_region(middle), Studio.is_green))
	check(covers[1] < covers[0] / 2, "the cover underfoot goes from %s to %s" % covers)
	var edge = Rect2i(0, 0, 30, studio.size.y)
	check(Studio.difference(before.get_region(edge), after.get_region(edge)) < 1, "far blades moved too")


func test_a_lower_tier_thins_it_at_once():
	add_grass()
	var high = await cover()
	use_quality(LoamQuality.LOW)
	var low = await cover()
	check(low > 0.1 and low < high - 0.1, "the cover goes from %s to %s" % [high, low])


func test_200_chunks_of_travel_leave_the_gpus_resources_as_they_were():
	add_grass()
	studio.size = Vector2i(16, 16)
	grass.view_distance = 12
	terrain.view_distance = 1
	var usage = []
	for x in [0, 64] + range(0, 200 * 32, 32) + [0]:
		stand_at(x + 3, 5)
		if x == 0:
			terrain.finish_loading()
			await ticks(4)
			usage.append(
				(
					[
						RenderingServer.RENDERING_INFO_BUFFER_MEM_USED,
						RenderingServer.RENDERING_INFO_TEXTURE_MEM_USED
					]
					. map(RenderingServer.get_rendering_info)
				)
			)
		await studio.picture()
	check(usage[1][0] > 0, "nothing is counted")
	check_equal(usage[2], usage[1], "the bytes of buffers and of textures")
	await check_covered("back at the start")


func test_it_shows_on_all_eight_headings_from_a_high_hill_a_kilometre_out():
	add_grass()
	check(terrain.height_at(HILL.x, HILL.y) > 80 and HILL.length() > 1000, "this is no high, far hill")
	stand_at(HILL.x, HILL.y)
	terrain.finish_loading()
	for heading in 8:
		studio.camera.rotation.y = heading * TAU / 8
		await check_covered("on heading %d" % heading)
