extends "../support/case.gd"
## The terrain as the renderer draws it.

const Studio := preload("../support/studio.gd")
## Skirts come after a chunk's 33 by 33 vertices. A crack shows the background or the ground's underside.
const GROUND := """
uniform bool skirts = true;
varying float hem;
void vertex() { hem = float(VERTEX_ID >= 33 * 33); }
void fragment() { if (!FRONT_FACING || (hem > 0.0 && !skirts)) { discard; } ALBEDO = vec3(0.0, 0.0, 1.0); }
"""
const ALTIMETER := """
uniform float level;
varying float height;
void vertex() { height = VERTEX.y; }
void fragment() { ALBEDO = vec3(0.0, float(abs(height - level) < 0.001), 0.0); }
"""

var studio
var terrain


func add_terrain(pixels, code):
	studio = add(Studio.new(pixels))
	terrain = add(LoamTerrain3D.new(), studio)
	terrain.material = Studio.material(code) if code else null
	terrain.water_material = Studio.material("void fragment() { discard; }") if code else null


## Seen by a level camera, a height field has no sky beneath any part of it.
func count_holes():
	var image = await studio.picture()
	var holes = 0
	for x in image.get_width():
		var below_horizon = false
		for y in image.get_height():
			var is_sky = Studio.is_background(image.get_pixel(x, y))
			holes += int(is_sky and below_horizon)
			below_horizon = below_horizon or not is_sky
		holes += int(not below_horizon)
	return holes


func test_no_crack_opens_between_levels_while_it_streams():
	add_terrain(Vector2i(480, 270), GROUND)
	var pad = add(LoamTerrainPad3D.new(), studio)
	pad.position = Vector3(60, -10, -130)
	pad.size = Vector2(70, 70)
	pad.falloff = 1
	studio.camera.position.y = 60
	for frame in 12:
		studio.camera.position.x += 9
		studio.camera.rotation.y += 0.5
		check_equal(await count_holes(), 0, "holes in frame %d" % frame)
	terrain.material.set_shader_parameter("skirts", false)
	check(await count_holes() > 0, "this test cannot see a crack")


func test_the_drawn_ground_is_within_1_mm_of_height_at():
	add_terrain(Vector2i(3, 3), ALTIMETER)
	studio.camera.rotation.x = -PI / 2
	studio.camera.set_orthogonal(0.05, 0.1, 4)
	for place in [Vector2(0.25, 0.5), Vector2(7.75, -3.5), Vector2(32, 9.25), Vector2(-64, -32)]:
		var height = terrain.height_at(place.x, place.y)
		studio.camera.position = Vector3(place.x, height + 2, place.y)
		terrain.finish_loading()
		for error in [0.0, 0.002]:
			terrain.material.set_shader_parameter("level", height + error)
			check_equal(Studio.is_green((await studio.picture()).get_pixel(1, 1)), error == 0, str(place))


func test_it_is_a_meadow_by_default_and_can_be_hidden():
	add_terrain(Vector2i(64, 64), "")
	studio.camera.position.y = terrain.height_at(0, 0) + 10
	studio.camera.rotation.x = -PI / 2
	check(Studio.share(await studio.picture(), Studio.is_green) > 0.95, "it is not green")
	terrain.hide()
	check_equal(Studio.share(await studio.picture(), Studio.is_background), 1.0)


func test_the_river_is_blue_and_its_fish_show_through():
	add_terrain(Vector2i(96, 96), "")
	var fish = add(LoamFish3D.new(), terrain)
	studio.camera.position = Vector3(0, 2, -68)
	studio.camera.rotation.x = -PI / 2
	await studio.picture()
	var is_orange = func(colour): return colour.r > colour.b + 0.1
	var deep = Array(fish.get_positions()).filter(func(at): return terrain.water_depth_at(at.x, at.z) > 1.8)
	studio.camera.position = deep[0] + Vector3.UP * 2
	var with_fish = await studio.picture()
	fish.hide()
	var without = await studio.picture()
	check(Studio.difference(with_fish, without) > 5, "no fish shows")
	check_equal(Studio.share(without, is_orange), 0.0, "the share of sand")
	terrain.water_material = Studio.material("void fragment() { ALBEDO = vec3(0.0, 1.0, 0.0); }")
	check_equal(Studio.share(await studio.picture(), Studio.is_green), 1.0, "the share of the user's water")


func test_a_hole_shows_what_is_under_it():
	add_terrain(Vector2i(32, 32), "")
	add(LoamTerrainHole3D.new(), studio)
	studio.camera.position.y = terrain.height_at(0, 0) + 6
	studio.camera.rotation.x = -PI / 2
	check_near(
		Studio.share(await studio.picture(), Studio.is_background), 0.18, 0.04, "the share of the hole"
	)
