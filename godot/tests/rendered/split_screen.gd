extends "../support/case.gd"
## Two viewports draw a level whose own viewport has no camera. Each must show what it would show alone.

const Props := preload("../support/props.gd")
const Studio := preload("../support/studio.gd")
const GROUND := "void fragment() { ALBEDO = vec3(0.0, 0.0, 1.0); }"
const HOME := Vector2(3, 5)
const FAR := Vector2(-5000, 9000)

var level: SubViewport
var players: Array[Studio] = []
var terrain: LoamTerrain3D


func split() -> void:
	level = SubViewport.new()
	level.world_3d = World3D.new()
	level.render_target_update_mode = SubViewport.UPDATE_DISABLED
	add(level)
	for index in 2:
		var player := Studio.new(Vector2i(96, 64))
		player.own_world_3d = false
		players.append(add(player, level))


func grow(child: Node3D) -> void:
	split()
	terrain = add(Props.terrain(), level)
	terrain.material = Studio.material(GROUND)
	terrain.water_material = terrain.material
	add(child, terrain)


func add_grass() -> void:
	var grass := LoamGrass3D.new()
	grass.wind_strength = 0
	grass.view_distance = 20
	grow(grass)


func stand(player: int, place: Vector2, yaw := 0.0, fov := 75.0) -> void:
	var camera: Camera3D = players[player].camera
	camera.position = Vector3(place.x, terrain.height_at(place.x, place.y) + 1.7, place.y)
	camera.rotation = Vector3(-0.5, yaw, 0)
	camera.fov = fov


## Draws a frame for only these players. Gives the picture of each, and how many triangles it took.
func draw(indices: Array) -> Array:
	await tree.process_frame
	for index: int in indices:
		players[index].render_target_update_mode = SubViewport.UPDATE_ALWAYS
	if terrain:
		terrain.finish_loading()
	await RenderingServer.frame_post_draw
	var views := []
	for index: int in indices:
		var player := players[index]
		var triangles := player.get_render_info(
			Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME
		)
		views.append({"picture": player.get_texture().get_image(), "triangles": triangles})
		player.render_target_update_mode = SubViewport.UPDATE_DISABLED
	return views


func check_each_as_if_alone(what: String, least_green: float) -> void:
	var together := await draw([0, 1])
	for index in 2:
		var alone: Image = (await draw([index]))[0].picture
		var green: float = Studio.share(alone, Studio.is_green)
		check(green > least_green, "%s of player %d's picture is green %s" % [green, index, what])
		var gap: float = Studio.difference(together[index].picture, alone)
		check(gap < 2, "player %d's picture differs by %s %s" % [index, gap, what])


func test_each_player_sees_its_own_ground_and_grass_and_no_more() -> void:
	add_grass()
	stand(0, HOME)
	for case: Array in [
		["10 km apart", FAR, 0.0, 75.0],
		["12 m apart", HOME + Vector2(0, 12), 0.0, 75.0],
		["side by side", HOME + Vector2(1, 0), 0.0, 75.0],
		["back to back", HOME, PI, 75.0],
		["with another lens", HOME, 0.0, 30.0],
	]:
		stand(1, case[1], case[2], case[3])
		await check_each_as_if_alone(case[0], 0.25)


func test_grass_keeps_up_with_a_fast_camera_that_is_interpolated() -> void:
	var was_interpolated := tree.physics_interpolation
	afterwards(func() -> void: tree.physics_interpolation = was_interpolated)
	tree.physics_interpolation = true
	var rate := Engine.physics_ticks_per_second
	afterwards(func() -> void: Engine.physics_ticks_per_second = rate)
	Engine.physics_ticks_per_second = 25
	add_grass()
	stand(0, FAR)
	stand(1, HOME)
	var camera: Camera3D = players[1].camera
	camera.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_ON
	camera.reset_physics_interpolation()
	listen(
		tree.physics_frame,
		func() -> void: stand(1, HOME + Vector2(0, 12 * (Engine.get_physics_frames() % 2)))
	)
	for frame in 8:
		var green: float = Studio.share((await draw([0, 1]))[1].picture, Studio.is_green)
		check(green > 0.15, "blades cover %s of frame %d" % [green, frame])


func test_a_player_does_not_pay_for_the_grass_of_one_who_is_ahead() -> void:
	add_grass()
	terrain.view_distance = 1
	stand(0, HOME + Vector2(0, 15))
	stand(1, HOME)
	var alone: int = (await draw([0]))[0].triangles
	var together := await draw([0, 1])
	check(Studio.share(together[1].picture, Studio.is_green) > 0.1, "the one ahead has no grass")
	var triangles: int = together[0].triangles
	check(triangles < alone * 1.1, "the triangles go from %d to %d" % [alone, triangles])


func test_each_player_sees_the_trees_round_it() -> void:
	var scatter := LoamScatter3D.new()
	scatter.rules.append(LoamScatterRule.new())
	scatter.rules[0].preset = LoamScatterRule.PRESET_TREES
	grow(scatter)
	for index in 2:
		var place: Vector2 = [HOME, FAR][index]
		var id: int = scatter.find_items(Vector3(place.x, 0, place.y), 200)[0]
		var root := scatter.get_item_transform(id).origin
		players[index].camera.look_at_from_position(root + Vector3.UP * 18, root, Vector3.FORWARD)
	for view: Dictionary in await draw([0, 1]):
		var green: float = Studio.share(view.picture, Studio.is_green)
		check(green > 0.03, "leaves cover %s of a picture" % green)


func test_the_debug_view_draws_round_each_player() -> void:
	split()
	add(LoamDebugView3D.new(), level)
	for index in 2:
		var place := Vector3.RIGHT * 500 * (index + 1)
		add(Props.box(place, Vector3.ONE * 2), level)
		players[index].camera.position = place + Vector3.BACK * 4
		players[index].render_target_update_mode = SubViewport.UPDATE_ALWAYS
	await ticks(3)
	for view: Dictionary in await draw([0, 1]):
		check(Studio.share(view.picture, Studio.is_background) < 0.99, "a picture has no lines")


func test_a_dungeon_occludes_for_a_player_whose_viewport_uses_occlusion_culling() -> void:
	split()
	var dungeon := LoamDungeon3D.new()
	dungeon.plan = Props.hall()
	add(dungeon, level)
	var ball := MeshInstance3D.new()
	ball.mesh = SphereMesh.new()
	ball.position = Vector3(0, 1.5, -60)
	add(ball, level)
	players[0].camera.position = Vector3(0, 1.5, -1)
	var triangles := []
	for is_culling: bool in [false, true]:
		players[0].use_occlusion_culling = is_culling
		players[0].render_target_update_mode = SubViewport.UPDATE_ALWAYS
		# Godot builds its tree of occluders on another thread.
		for frame in 30:
			OS.delay_msec(5)
			await tree.process_frame
		triangles.append((await draw([0]))[0].triangles)
	check(triangles[1] < triangles[0] - 1000, "the triangles go from %d to %d" % triangles)
