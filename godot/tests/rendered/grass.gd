extends "../support/case.gd"
## The shipped grass on blue ground, so that every green pixel is a blade.

const Studio := preload("../support/studio.gd")
const GROUND := """
uniform float lift;
void vertex() { VERTEX.y += lift; }
void fragment() { ALBEDO = vec3(0.0, 0.0, 1.0); }
"""

var studio
var terrain
var grass


func sow():
	studio = add(Studio.new())
	terrain = LoamTerrain3D.new()
	terrain.view_distance = 128
	terrain.material = Studio.material(GROUND)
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
	sow()
	await check_covered("at first")


func test_it_goes_when_hidden_thinned_out_or_removed_and_comes_back():
	sow()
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
	sow()
	grass.wind_strength = 0
	stand_at(31.99999, 5)
	var before = await studio.picture()
	stand_at(-5000, 9000)
	await check_covered("far away")
	# The window of ground has moved a step, and the camera hardly at all.
	stand_at(32, 5)
	terrain.finish_loading()
	var gap = Studio.difference(before, await studio.picture())
	check(gap < 5, "the picture differs by %s" % gap)


func test_it_is_rooted_within_2_cm_of_the_drawn_ground():
	sow()
	grass.wind_strength = 0
	grass.view_distance = 10
	for place in [Vector2(3, 5), Vector2(-640, 320), Vector2(7001, -2950)]:
		stand_at(place.x, place.y, -1.5, PI / 2)
		terrain.finish_loading()
		terrain.material.set_shader_parameter("lift", -0.02)
		check_equal(await cover(), 0.0, "cover from below, with the ground lowered")
		terrain.material.set_shader_parameter("lift", 0.02)
		check(await cover() > 0.0, "no root reaches the ground at %s" % place)


func test_only_wind_moves_it():
	sow()
	for strength in [grass.wind_strength, 0.0]:
		grass.wind_strength = strength
		var before = await studio.picture()
		await ticks(20)
		var gap = Studio.difference(before, await studio.picture())
		check(gap > 20 if strength else gap < 1, "wind of %s changes the picture by %s" % [strength, gap])


func test_culling_takes_no_blade_that_is_in_view():
	sow()
	grass.wind_strength = 0
	stand_at(3, 5, 1.0, -0.4)
	await check_covered("in the narrow view")
	var narrow = await studio.picture()
	var middle = Rect2i(studio.size / 2, studio.size)
	studio.size *= 2
	studio.camera.fov = 2 * rad_to_deg(atan(2 * tan(deg_to_rad(studio.camera.fov / 2))))
	var gap = Studio.difference(narrow, (await studio.picture()).get_region(middle))
	check(gap < 3, "a wider view differs by %s" % gap)


func test_a_pad_is_bare():
	sow()
	var pad = LoamTerrainPad3D.new()
	pad.position = Vector3(3, terrain.height_at(3, 5), 5)
	stand_at(3, 5, 2.0, -PI / 2)
	await check_covered("before the pad")
	add(pad, studio)
	check_equal(await cover(), 0.0)
