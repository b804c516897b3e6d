extends "../support/case.gd"
## Scatter, the sky and the toon shader as they are drawn.

const Props := preload("../support/props.gd")
const Studio := preload("../support/studio.gd")

var studio
var terrain
var scatter


## Only trees, on ground that does not show. Gives the one that is nearest to the origin.
func plant(pixels = Vector2i(96, 96)):
	studio = add(Studio.new(pixels))
	terrain = add(Props.terrain(), studio)
	terrain.material = Studio.material("void fragment() { discard; }")
	terrain.water_material = terrain.material
	terrain.view_distance = 900
	scatter = add(LoamScatter3D.new(), terrain)
	scatter.rules.append(LoamScatterRule.new())
	scatter.rules[0].preset = LoamScatterRule.PRESET_TREES
	scatter.rules[0].view_distance = 900
	return scatter.find_items(Vector3.ZERO, 30)[0]


## Looks down on an item, which fills the same part of the picture from anywhere.
func look_down_on(id, aside = 0.0):
	var root = scatter.get_item_transform(id).origin
	studio.camera.set_orthogonal(16, 1, 5000)
	studio.camera.look_at_from_position(
		root + Vector3(aside, 20 + aside, 0), root + Vector3.UP * 5, Vector3.FORWARD
	)
	terrain.finish_loading()


func cover():
	return 1.0 - Studio.share(await studio.picture(), Studio.is_background)


func test_a_tree_keeps_its_bulk_at_every_level_of_detail_and_goes_when_felled():
	var id = plant()
	look_down_on(id)
	var near = await cover()
	check(near > 0.1, "the tree covers %s" % near)
	for aside in [150, 300, 450]:
		look_down_on(id, aside)
		check_near(await cover() / near, 1.0, 0.45, "its bulk from %d m" % aside)
	look_down_on(id)
	scatter.hide()
	check_equal(await cover(), 0.0)
	scatter.show()
	scatter.remove_item(id)
	terrain.finish_loading()
	check_equal(await cover(), 0.0)


func test_the_users_meshes_take_over_near_and_far():
	var id = plant(Vector2i(16, 16))
	for pair in [["mesh", "0.0, 1.0, 0.0"], ["far_mesh", "0.0, 0.0, 1.0"]]:
		var ball = SphereMesh.new()
		ball.radius = 7
		ball.height = 14
		ball.material = Studio.material("void fragment() { ALBEDO = vec3(%s); }" % pair[1])
		scatter.rules[0].set(pair[0], ball)
	for view in [[0, true], [200, false]]:
		look_down_on(id, view[0])
		var colour = (await studio.picture()).get_pixel(8, 8)
		check_equal([colour.g > 0.9, colour.b > 0.9], [view[1], not view[1]], "the mesh from %d m" % view[0])


func test_leaves_are_warm_when_lit_from_behind():
	look_down_on(plant())
	studio.camera.environment.background_color = Color.BLACK
	studio.camera.environment.ambient_light_color = Color.BLACK
	var light = add(DirectionalLight3D.new(), studio)
	light.rotation.x = -PI / 2
	var front = Studio.mean(await studio.picture())
	light.rotation.x = PI / 2
	var back = Studio.mean(await studio.picture())
	check(back.g > 0.3 * front.g, "no light comes through: %s against %s" % [back, front])
	check(back.r / back.g > 1.03 * front.r / front.g, "%s is no warmer than %s" % [back, front])


func test_the_sky_is_blue_at_noon_red_at_sunset_and_dark_at_night():
	studio = add(Studio.new(Vector2i(32, 32)))
	studio.camera.environment = null
	studio.camera.fov = 15
	studio.camera.rotation = Vector3(0.1, PI / 2, 0)
	add(LoamSky3D.new(), studio).cloud_cover = 0
	var colours = []
	for hour in [12, 18.2, 24]:
		GameClock.total_seconds = hour * 3600
		await studio.picture()
		colours.append(Studio.mean(await studio.picture()))
	check(colours[0].b > colours[0].r + 0.1 and colours[0].v > 0.6, "noon is %s" % colours[0])
	check(colours[1].r > colours[1].b + 0.1, "sunset is %s" % colours[1])
	check(colours[2].v > 0.05 and colours[2].v < 0.4, "midnight is %s" % colours[2])


func test_the_toon_shader_has_flat_bands_with_edges_a_pixel_wide():
	studio = add(Studio.new(Vector2i(128, 3)))
	studio.camera.environment.ambient_light_color = Color.BLACK
	studio.camera.position.z = 3
	studio.camera.set_orthogonal(0.02, 0.1, 9)
	add(DirectionalLight3D.new(), studio).rotation.y = PI / 2
	var ball = add(MeshInstance3D.new(), studio)
	ball.mesh = SphereMesh.new()
	ball.material_override = ShaderMaterial.new()
	ball.material_override.shader = load("res://addons/loam/shaders/toon.gdshader")
	ball.material_override.set_shader_parameter("softness", 0.0)
	ball.material_override.set_shader_parameter("rim", 0.0)
	var image = await studio.picture()
	var widths = {}
	for x in 128:
		var level = snappedi(image.get_pixel(x, 1).g8, 4)
		widths[level] = widths.get(level, 0) + 1
	check_equal(widths.values().filter(func(width): return width > 10).size(), 3, "flat bands in %s" % widths)
	check(widths.size() >= 5, "the edges are hard: %s" % widths)
