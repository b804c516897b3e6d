extends "../support/case.gd"
## The dungeon as the renderer draws it.

const Studio := preload("../support/studio.gd")


func test_no_room_has_a_gap_to_the_outside():
	var studio = add(Studio.new(Vector2i(128, 128)))
	var dungeon = add(LoamDungeon3D.new(), studio)
	studio.camera.fov = 100
	# With back faces culled, nothing else covers a crack.
	for name in ["concrete", "paint", "tile", "rust", "grate", "hazard", "roof"]:
		dungeon.materials[name] = StandardMaterial3D.new()
	check_equal(dungeon.load_plan("res://benchmarks/plans/meat_plant.json"), OK)
	studio.camera.position.y = 100
	check(
		Studio.share(await studio.picture(), Studio.is_background) > 0.5, "this test cannot see the outside"
	)
	for room in JSON.parse_string(dungeon.plan.json).rooms:
		var middle = Vector2(room.x[0] + room.x[1], room.z[0] + room.z[1]) / 2
		studio.camera.position = Vector3(middle.x + 0.13, room.floor + 2.3, middle.y + 0.07)
		for corner in [Vector3(1, 1, 1), Vector3(-1, -1, 1), Vector3(-1, 1, -1), Vector3(1, -1, -1)]:
			studio.camera.basis = Basis.looking_at(corner)
			check_equal(Studio.share(await studio.picture(), Studio.is_background), 0.0, room.name)


func test_a_floor_that_is_level_with_a_pad_hides_the_ground():
	var studio = add(Studio.new())
	var dungeon = add(LoamDungeon3D.new(), studio)
	dungeon.position = Vector3(300.3, 21.7, -40.1)
	dungeon.plan = LoamDungeonPlan.new()
	dungeon.plan.json = '{"rooms": [{"x": [-20, 20], "z": [-20, 20]}]}'
	add(LoamTerrainPad3D.new(), dungeon).size = Vector2(50, 50)
	studio.camera.position = dungeon.position + Vector3(15, 1.7, 15)
	add(LoamTerrain3D.new(), studio).view_distance = 64
	for pitch in [-1.2, -0.2]:
		studio.camera.rotation = Vector3(pitch, 0.7, 0)
		check_equal(
			Studio.share(await studio.picture(), Studio.is_green), 0.0, "green at a pitch of %s" % pitch
		)
	dungeon.position.y -= 0.02
	dungeon.get_child(0).position.y += 0.02
	check(Studio.share(await studio.picture(), Studio.is_green) > 0.3, "this test cannot see the ground")


func test_a_material_of_the_users_takes_over_by_name_with_a_uv_unit_a_metre():
	var studio = add(Studio.new(Vector2i(32, 32)))
	var dungeon = add(LoamDungeon3D.new(), studio)
	dungeon.plan = Studio.Props.hall()
	studio.camera.position = Vector3(0.5, 1, -7.9)
	dungeon.materials["concrete"] = Studio.material(
		"void fragment() { ALBEDO = vec3(0.0, step(length(UV - vec2(0.5, -1.0)), 0.2), 0.0); }"
	)
	await ticks()
	check_equal(Studio.share(await studio.picture(), Studio.is_green), 1.0)


func test_walls_hide_what_is_behind_them_from_the_renderer_unless_they_are_glass():
	var studio = add(Studio.new())
	var dungeon = add(LoamDungeon3D.new(), studio)
	dungeon.plan = Studio.Props.hall()
	studio.camera.position = Vector3(0, 1.5, -3)
	var crate = add(MeshInstance3D.new(), studio)
	crate.mesh = BoxMesh.new()
	crate.position = Vector3(0, 1.5, -15)
	var drawn = func():
		# Godot builds its occluders on a thread, and lets what was seen linger for some frames.
		for frame in 25:
			await studio.picture()
		return studio.get_render_info(
			Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_OBJECTS_IN_FRAME
		)
	var all = await drawn.call()
	studio.use_occlusion_culling = true
	check_equal(await drawn.call(), all - 1, "with occlusion culling, the count of objects")
	var glass = StandardMaterial3D.new()
	glass.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	dungeon.materials = {"concrete": glass}
	check_equal(await drawn.call(), all, "behind glass, the count of objects")


func test_a_wall_is_brick_outside_and_plaster_inside_either_way_round():
	var studio = add(Studio.new(Vector2i(16, 16)))
	var wall = add(LoamWall3D.new(), studio)
	for winding in 2:
		for z in [2.5, -1.5]:
			studio.camera.position = Vector3(0, 1.2, z)
			var colour = Studio.mean(await studio.picture())
			check_equal(colour.r > colour.b + 0.2, z > 0, "whether %s is brick" % colour)
		var points = wall.points
		points.reverse()
		wall.points = points


func test_it_is_lit_just_as_its_baked_copy_is():
	var studio = add(Studio.new())
	var dungeon = add(LoamDungeon3D.new(), studio)
	dungeon.load_plan(Studio.Props.MEAT_PLANT)
	add(DirectionalLight3D.new(), studio).rotation = Vector3(-0.7, 0.4, 0)
	studio.camera.environment.ambient_light_energy = 0.1
	studio.camera.look_at_from_position(Vector3(25, 20, -5), Vector3(0, 0, -35))
	var original = await studio.picture()
	add(dungeon.bake_to_nodes(), studio)
	dungeon.hide()
	check(Studio.share(original, Studio.is_background) < 0.8, "this test cannot see the dungeon")
	check_near(Studio.difference(original, await studio.picture()), 0.0, 1.0, "the difference")
