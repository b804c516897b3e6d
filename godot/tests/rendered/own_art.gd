extends "../support/case.gd"
## The user's ground textures, biome colours, blades and scenes as they are drawn, and the fades of scatter.

const Props := preload("../support/props.gd")
const Studio := preload("../support/studio.gd")
const LEVEL := 20.0

var studio
var terrain


func add_level_ground():
	studio = add(Studio.new(Vector2i(96, 96)))
	terrain = add(Props.terrain(), studio)
	terrain.flatten(Vector3.UP * LEVEL, 130)
	look(Vector3(0, 6, 0.01), Vector3.ZERO)


func look(from, to):
	studio.camera.look_at_from_position(from + Vector3.UP * LEVEL, to + Vector3.UP * LEVEL)


func share(holds):
	terrain.finish_loading()
	return Studio.share(await studio.picture(), holds)


func is_blue(colour):
	return colour.b > 0.3 and colour.b > 2 * colour.g and colour.b > 2 * colour.r


## The pixels by which two outlines differ. Shades are no guide, since Mobile's change with its pipelines.
func _moved(before, after):
	var count = 0
	for y in before.get_height():
		for x in before.get_width():
			var pixels = [before.get_pixel(x, y), after.get_pixel(x, y)]
			count += int(Studio.is_background(pixels[0]) != Studio.is_background(pixels[1]))
	return count


func texture(left, right):
	var image = Image.create_empty(16, 16, false, Image.FORMAT_RGBA8)
	image.fill(left)
	image.fill_rect(Rect2i(8, 0, 8, 16), right)
	return ImageTexture.create_from_image(image)


func blue_layer():
	var layer = LoamGroundLayer.new()
	layer.albedo_texture = texture(Color.BLUE, Color.BLUE)
	return layer


func add_scatter(rule):
	var scatter = add(LoamScatter3D.new(), terrain)
	scatter.rules = [null]
	add(Props.row(rule), scatter)
	terrain.material = Studio.material("void fragment() { discard; }")
	return scatter


func gate():
	var rule = LoamScatterRule.new()
	rule.scene = Props.gate_scene()
	return rule


func test_each_of_sixteen_layers_shows_where_it_is_painted_over_the_turf_in_both_lightings():
	add_level_ground()
	for number in 16:
		terrain.layers.append(LoamGroundLayer.new())
		terrain.layers[number].coverage = 0
	for number in [0, 5, 10, 15]:
		terrain.toon_lighting = number < 8
		terrain.layers[number] = blue_layer()
		terrain.layers[number].coverage = 0
		terrain.paint_layer(Vector3.ZERO, 3, number)
		check_near(await share(is_blue), 0.19, 0.06, "the share of layer %d" % number)
		check(await share(Studio.is_green) > 0.65, "the turf does not show round it")


func test_a_texture_that_is_changed_later_shows_and_a_cliff_does_not_stretch_it():
	add_level_ground()
	terrain.layers = [blue_layer()]
	check_equal(await share(is_blue), 1.0)
	var stripes = texture(Color.BLUE, Color.GREEN).get_image()
	stripes.rotate_90(CLOCKWISE)
	terrain.layers[0].albedo_texture.set_image(stripes)
	check_near(await share(is_blue), 0.45, 0.2)
	terrain.layers[0].size = 1
	terrain.flatten(Vector3(0, LEVEL + 60, -12), 10)
	look(Vector3(0, 30, 1), Vector3(0, 30, -12))
	terrain.finish_loading()
	var image = await studio.picture()
	var changes = range(95).filter(
		func(y): return is_blue(image.get_pixel(48, y)) != is_blue(image.get_pixel(48, y + 1))
	)
	check(changes.size() > 10, "there are %d edges down the cliff" % changes.size())


func test_a_biome_colours_the_ground_and_its_grass_and_may_have_none():
	add_level_ground()
	var biome = LoamBiome.new()
	terrain.biomes = [null, null, null, null, null, biome]
	for property in ["color", "second_color", "patch_color"]:
		biome.set(property, Color(0, 0, 0.8))
	terrain.paint_biome(Vector3.ZERO, 100, 10)
	check_equal(await share(is_blue), 1.0)
	terrain.material = Studio.material("void fragment() { discard; }")
	add(LoamGrass3D.new(), terrain)
	look(Vector3(0, 1.5, 1), Vector3.ZERO)
	check(await share(is_blue) > 0.2, "the grass is not blue")
	biome.grass_density = 0
	check_equal(await share(Studio.is_background), 1.0)


func test_grass_takes_the_users_colours_texture_and_mesh():
	add_level_ground()
	terrain.material = Studio.material("void fragment() { discard; }")
	var grass = add(LoamGrass3D.new(), terrain)
	look(Vector3(0, 1.5, 1), Vector3.ZERO)
	check_equal(await share(is_blue), 0.0)
	grass.blade_texture = texture(Color.BLUE, Color.TRANSPARENT)
	check(await share(is_blue) > 0.1 and await share(Studio.is_green) == 0, "the texture does not show")
	check(grass.get_effective_density() < 40, "wide cards are as dense as blades")
	grass.blade_texture = null
	grass.blade_mesh = PrismMesh.new()
	grass.root_color = Color.BLUE
	grass.tip_color = Color.BLUE
	check(await share(is_blue) > 0.3, "the mesh or its colour does not show")
	var dense = SphereMesh.new()
	dense.rings = 200
	check_logs("the limit is 4096", func(): grass.blade_mesh = dense)


func test_grass_bends_away_from_a_rigid_body_and_from_an_agent():
	add_level_ground()
	terrain.material = Studio.material("void fragment() { discard; }")
	add(LoamGrass3D.new(), terrain).wind_strength = 0
	look(Vector3(0, 0.15, 1.2), Vector3(0, 0.25, 0))
	await ticks(2)
	terrain.finish_loading()
	var standing = await studio.picture()
	check_equal(Studio.difference(standing, await studio.picture()), 0.0, "the change in still air")
	var body = add(Props.box(Vector3.UP * (LEVEL + 0.5), Vector3.ONE, RigidBody3D.new()), studio)
	await ticks(3)
	check(Studio.difference(standing, await studio.picture()) > 15, "the body bends nothing")
	body.free()
	var crowd = add(LoamCrowd3D.new(), studio)
	crowd.hide()
	await ticks(3)
	check_equal(Studio.difference(standing, await studio.picture()), 0.0, "the change once it has gone")
	crowd.add_agent(Vector3.UP * LEVEL)
	await ticks(3)
	check(Studio.difference(standing, await studio.picture()) > 15, "the agent bends nothing")


func test_a_scattered_scene_looks_as_it_does_when_placed_by_hand():
	add_level_ground()
	add(DirectionalLight3D.new(), studio).rotation = Vector3(-0.6, 0.5, 0)
	studio.camera.environment.ambient_light_energy = 0.3
	look(Vector3(1, 3, 5), Vector3(0, 2, 0))
	var rule = gate()
	var scatter = add_scatter(rule)
	for is_copied in [true, false]:
		var scene = rule.scene.instantiate()
		scene.get_child(0).material_override.albedo_texture = texture(Color.WHITE, Color.GRAY)
		scene.get_child(0).material_override.rim_enabled = not is_copied
		rule.scene = Props.packed(scene)
		scatter.show()
		check(await share(is_blue) > 0.02, "it has no posts")
		var scattered = await studio.picture()
		scatter.hide()
		scene = add(rule.scene.instantiate(), studio)
		scene.position.y = LEVEL
		check_near(Studio.difference(scattered, await studio.picture()), 0.0, 2.0, "the difference")
		scene.free()


func test_levels_of_detail_that_are_named_so_cross_fade_with_no_gap():
	add_level_ground()
	var root = Node3D.new()
	for level in 2:
		var mesh = MeshInstance3D.new()
		mesh.name = "Wall_LOD%d" % level
		mesh.mesh = BoxMesh.new()
		mesh.mesh.size = Vector3(20, 20, 1)
		mesh.material_override = StandardMaterial3D.new()
		mesh.material_override.albedo_color = [Color.BLUE, Color.GREEN][level]
		root.add_child(mesh)
	var rule = LoamScatterRule.new()
	rule.scene = Props.packed(root)
	add_scatter(rule)
	terrain.view_distance = 256
	studio.camera.set_orthogonal(8, 1, 500)
	look(Vector3(0, 5, 40), Vector3(0, 5, 0))
	check_equal(await share(is_blue), 1.0)
	look(Vector3(0, 5, 75), Vector3(0, 5, 0))
	var steps = {}
	for frame in 2000:
		var image = await studio.picture()
		check_equal(Studio.share(image, Studio.is_background), 0.0, "the gaps")
		steps[snappedf(Studio.share(image, is_blue), 0.1)] = true
		if steps.has(0.0):
			break
	check(steps.size() > 8 and steps.has(0.0), "the shares were %s" % [steps.keys()])


func test_what_hides_the_player_fades_but_keeps_its_shadow():
	add_level_ground()
	var scatter = add_scatter(gate())
	var player = add(Node3D.new(), studio)
	player.position = Vector3(1, LEVEL + 1.5, -3)
	look(Vector3(1, 1.5, 1.5), Vector3(1, 1.5, 0))
	var solid = await share(is_blue)
	player.add_to_group("player")
	check(solid > 0.15 and await share(is_blue) < 0.35 * solid, "the post still hides the player")
	terrain.material = null
	var sun = add(DirectionalLight3D.new(), studio)
	sun.shadow_enabled = true
	sun.rotation = Vector3(-0.5, -2.5, 0)
	studio.camera.environment.ambient_light_energy = 0.1
	look(Vector3(0, 3, 6), Vector3(0, 0, 2))
	player.position = Vector3(0, LEVEL, -1.5)
	var shadows = []
	# On Mobile, a new light's first frame has no shadow map.
	await studio.picture()
	for fades in [true, false]:
		scatter.fade_before_player = fades
		terrain.finish_loading()
		shadows.append((await studio.picture()).get_region(Rect2i(0, 44, 96, 52)))
	scatter.hide()
	var bare = (await studio.picture()).get_region(Rect2i(0, 44, 96, 52))
	check(Studio.difference(shadows[0], bare) > 3, "this test cannot see the shadow")
	check_near(Studio.difference(shadows[0], shadows[1]), 0.0, 0.3, "the change in the shadow")


func test_the_skys_wind_moves_grass_and_trees_and_rain_keeps_off_what_is_roofed():
	add_level_ground()
	var sky = add(LoamSky3D.new(), studio)
	sky.follow_clock = false
	look(Vector3(0, 2, 7), Vector3(0, 4, 0))
	for plant in [add_scatter(LoamScatterRule.new()), add(LoamGrass3D.new(), terrain)]:
		for child in terrain.get_children():
			child.visible = child == plant
		for strength in [0, 1]:
			sky.wind_strength = strength
			terrain.finish_loading()
			var before = await studio.picture()
			await ticks(20)
			check_equal(_moved(before, await studio.picture()) > 20, strength > 0, plant.get_class())
	terrain.hide()
	sky.weather_change_seconds = 0
	look(Vector3(0, 2, 0), Vector3(0, 1, -5))
	for weather in [LoamSky3D.WEATHER_RAIN, LoamSky3D.WEATHER_SNOW]:
		sky.weather = weather
		check(await share(Studio.is_background) < 0.97, "nothing falls")
	add(Props.box(Vector3.UP * (LEVEL + 20), Vector3(40, 1, 40)), studio)
	await ticks(30)
	check_equal(await share(Studio.is_background), 1.0)


func test_scatter_stays_in_view_while_another_path_is_added_and_removed():
	add_level_ground()
	var scatter = add_scatter(gate())
	look(Vector3(0, 2, 5), Vector3(0, 2, 0))
	var whole = await share(is_blue)
	var other = add(Props.row(LoamScatterRule.new()), scatter)
	other.position.z = 30
	check_equal(Studio.share(await studio.picture(), is_blue), whole)
	other.free()
	check_equal(Studio.share(await studio.picture(), is_blue), whole)
	check(whole > 0.02 and await share(is_blue) == whole, "it has changed")
