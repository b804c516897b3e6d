extends "../support/dynamics.gd"
## Ropes, water and ragdolls as they are drawn.

const Studio := preload("../support/studio.gd")


func is_drawn(image, studio, point):
	return not Studio.is_background(image.get_pixelv(studio.camera.unproject_position(point)))


func test_a_rope_is_drawn_through_its_points_until_it_is_hidden():
	var studio = add(Studio.new())
	var line = rope(Vector3(-1.5, 0.8, -2), {"radius": 0.05}, studio)
	line.end_node = add(made(Marker3D.new(), {"position": Vector3(1.5, 0.8, -2)}), studio)
	await each_tick(1)
	var picture = await studio.picture()
	check(Array(line.get_points()).all(func(it): return is_drawn(picture, studio, it)), "a point is bare")
	check(not is_drawn(picture, studio, Vector3(0, 0.8, -2)), "it is drawn straight")
	line.hide()
	check_equal(Studio.share(await studio.picture(), Studio.is_background), 1.0)


func test_a_ropes_normals_point_out_and_its_tangents_go_round():
	var studio = add(Studio.new())
	var code = """void fragment() {
		vec3 outward = normalize(vec3(VERTEX.x, 0.0, VERTEX.z + 2.0));
		vec3 around = normalize(dFdx(VERTEX) * vec3(1.0, 0.0, 1.0) * sign(dFdx(UV.x)));
		float is_out = step(0.95, dot(normalize(NORMAL), outward));
		ALBEDO = vec3(0.0, is_out * step(0.8, dot(normalize(TANGENT), around)), 0.1);
	}"""
	rope(Vector3(0, 2, -2), {"radius": 0.4, "material": Studio.material(code)}, studio)
	await ticks(5)
	var picture = await studio.picture()
	var drawn = 1.0 - Studio.share(picture, Studio.is_background)
	check(
		drawn > 0.1 and Studio.share(picture, Studio.is_green) > 0.9 * drawn, "%s of the view is rope" % drawn
	)


func test_a_ripple_spreads_and_dies_away():
	var studio = add(Studio.new(Vector2i(128, 128)))
	made(studio.camera, {"position": Vector3.UP * 5, "rotation": Vector3.LEFT * PI / 2})
	var code = "uniform sampler2D ripples; void fragment() { ALBEDO = abs(texture(ripples, UV).rrr) * 300.0; }"
	var water = add(made(LoamWater3D.new(), {"material": Studio.material(code)}), studio)
	var is_stirred = func(colour): return colour.g > 0.5
	check_equal(Studio.share(await studio.picture(), is_stirred), 0.0, "the still water")
	water.add_ripple(Vector3.ZERO, 0.4, 0.2)
	var first = Studio.share(await studio.picture(), is_stirred)
	await each_tick(1)
	var later = Studio.share(await studio.picture(), is_stirred)
	check(first > 0 and later > 3 * first, "it went from %s to %s of the view" % [first, later])
	await each_tick(12)
	check_equal(Studio.share(await studio.picture(), is_stirred), 0.0, "what is left of it")


func test_a_pool_has_a_surface_of_its_own_shape():
	var studio = add(Studio.new())
	made(studio.camera, {"position": Vector3.UP * 5, "rotation": Vector3.LEFT * PI / 2})
	add(Props.with_shape(LoamWater3D.new(), made(CylinderShape3D.new(), {"radius": 2.0})), studio)
	var picture = await studio.picture()
	var spots = [Vector3(0, 1, 0), Vector3(1.6, 1, 0), Vector3(1.8, 1, 1.8)]
	check_equal(spots.map(func(it): return is_drawn(picture, studio, it)), [true, true, false])


func test_a_limp_ragdoll_is_drawn_where_it_lies():
	var studio = add(Studio.new())
	studio.camera.position = Vector3(0, 1, 2.5)
	add(made(Props.ground(), {"visible": false}), studio)
	var doll = ragdoll(Vector3.ZERO, {}, "idle", studio)
	await ticks(5)
	check(is_drawn(await studio.picture(), studio, Vector3(0, 1.62, 0)), "it has no head")
	doll.go_limp()
	await each_tick(3)
	var picture = await studio.picture()
	check(not is_drawn(picture, studio, Vector3(0, 1.62, 0)), "it is drawn standing")
	check(is_drawn(picture, studio, doll.get_limb("Head").position), "its head is not where that limb is")
