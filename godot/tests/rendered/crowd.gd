extends "../support/case.gd"
## Crowds and the debug view, in pictures from above. The picture's middle is the origin, at 8 pixels a metre.

const Props := preload("../support/props.gd")
const Soldier := preload("res://scripts/battle/soldier.gd")
const Studio := preload("../support/studio.gd")

var studio


func look_down():
	studio = add(Studio.new(Vector2i(96, 96)))
	studio.camera.projection = Camera3D.PROJECTION_ORTHOGONAL
	studio.camera.size = 12
	studio.camera.transform = Transform3D(Basis(Vector3.RIGHT, -PI / 2), Vector3.UP * 10)


func is_drawn(image, x, z):
	return not Studio.is_background(image.get_pixel(48 + int(x * 8), 48 + int(z * 8)))


func test_each_agent_is_drawn_where_it_stands_until_it_is_removed_or_hidden():
	look_down()
	var crowd = add(LoamCrowd3D.new(), studio)
	crowd.position.x = 100
	crowd.add_agents([Vector3(-4, 0, 0), Vector3(3, 0, 2)])
	var image = await studio.picture()
	check_equal([is_drawn(image, -4, 0), is_drawn(image, 3, 2), is_drawn(image, 0, 0)], [true, true, false])
	crowd.remove_agent(0)
	image = await studio.picture()
	check_equal([is_drawn(image, -4, 0), is_drawn(image, 3, 2)], [false, true])
	crowd.hide()
	check_equal(Studio.share(await studio.picture(), Studio.is_background), 1.0)


func test_the_users_mesh_points_its_minus_z_the_way_that_the_agent_went():
	look_down()
	var crowd = add(LoamCrowd3D.new(), studio)
	crowd.mesh = PlaneMesh.new()
	crowd.mesh.size = Vector2(0.5, 3)
	crowd.mesh.center_offset.z = -1.5
	crowd.material = Studio.material("void fragment() { ALBEDO = vec3(0.0, 1.0, 0.0); }")
	crowd.set_agent_goal(crowd.add_agent(Vector3(-2, 0, -2)), Vector3.ZERO)
	await ticks(100)
	var image = await studio.picture()
	check_equal([is_drawn(image, 1.5, 1.5), is_drawn(image, -1.5, -1.5)], [true, false])
	check(Studio.is_green(image.get_pixel(60, 60)), "the material is not used")


func test_the_debug_view_outlines_a_collider_and_follows_it():
	look_down()
	add(LoamDebugView3D.new(), studio)
	var box = add(Props.box(Vector3.ZERO, Vector3(4.1, 1, 4.1)), studio)
	await ticks(2)
	var image = await studio.picture()
	check_equal([is_drawn(image, 2, 0), is_drawn(image, 0, 0), is_drawn(image, 4, 0)], [true, false, false])
	box.position.x = 2
	await ticks(2)
	image = await studio.picture()
	check_equal([is_drawn(image, 2, 0), is_drawn(image, 4, 0)], [false, true])


func test_the_debug_view_draws_a_route():
	look_down()
	add(LoamDebugView3D.new(), studio)
	add(Props.ground(), studio).hide()
	var body = add(Props.character(Vector3(-5, 0, 0)), studio)
	await ticks(2)
	check(not is_drawn(await studio.picture(), 2, 0), "it has a route before it has a goal")
	body.steer(LoamSteering.ARRIVE, Vector3(5, 0, 0))
	await ticks(5)
	var image = await studio.picture()
	check([47, 48].any(func(y): return Studio.is_green(image.get_pixel(72, y))), "no route is drawn")


func test_each_agent_of_a_rigged_scene_has_its_own_tint_and_pose():
	var view = add(Studio.new(Vector2i(128, 64)))
	view.camera.projection = Camera3D.PROJECTION_ORTHOGONAL
	view.camera.size = 3
	view.camera.position = Vector3(0, 1, 6)
	add(DirectionalLight3D.new(), view)
	var crowd = add(LoamCrowd3D.new(), view)
	crowd.scene = Soldier.build()
	crowd.add_agents([Vector3.LEFT * 1.5, Vector3.RIGHT * 1.5])
	crowd.set_agent_tint(0, Color.GREEN)
	await ticks(2)
	var halves = [Rect2i(0, 0, 64, 64), Rect2i(64, 0, 64, 64)]
	var image = await view.picture()
	var is_tinted = func(colour): return colour.g > colour.r + colour.b + 0.1
	var green = halves.map(func(half): return Studio.share(image.get_region(half), is_tinted))
	check(green[0] > 0.02 and green[1] == 0.0, "the shares of green are %s" % [green])
	crowd.set_agent_animation(1, &"death")
	await ticks(15)
	crowd.set_agent_phase(1, 0.85)
	image = await view.picture()
	var heads = [Rect2i(26, 14, 12, 10), Rect2i(90, 14, 12, 10)]
	var empty = heads.map(
		func(head): return Studio.share(image.get_region(head), Studio.is_background) == 1.0
	)
	check_equal(empty, [false, true], "whether each has left the height of its head")


func test_a_mesh_keeps_its_vertex_colours():
	var view = add(Studio.new(Vector2i(8, 8)))
	var tool = SurfaceTool.new()
	tool.begin(Mesh.PRIMITIVE_TRIANGLES)
	tool.set_color(Color.GREEN)
	for corner in [Vector3(-9, 0, 0), Vector3(0, 9, 0), Vector3(9, 0, 0)]:
		tool.add_vertex(corner)
	var agents = add(LoamCrowd3D.new(), view)
	agents.mesh = tool.commit()
	agents.material = Studio.material("void fragment() { ALBEDO = COLOR.rgb; }")
	agents.add_agent(Vector3(0, -3, -2))
	await ticks(2)
	check_near((await view.picture()).get_pixel(4, 4).g, 1.0, 0.02, "the green")
