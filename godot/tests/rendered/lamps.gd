extends "../support/case.gd"
## Every lamp lights its part of a building, however many there are, on renderers that give a mesh only eight.

const Studio := preload("../support/studio.gd")

var studio


func darken():
	studio = add(Studio.new(Vector2i(16, 16)))
	studio.camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_DISABLED
	studio.camera.environment.background_color = Color.BLACK
	studio.camera.fov = 20


## Hangs a lamp 1.5 m from each spot, too weak to reach the next, and looks at each spot from `offset`.
func check_lit(spots, normal = Vector3.UP, offset = Vector3(0, 2, 0.1)):
	for spot in spots:
		var lamp = add(OmniLight3D.new(), studio)
		lamp.position = spot + normal * 1.5
		lamp.omni_range = 2.8
		lamp.light_energy = 3
	var dark = []
	for spot in spots:
		studio.camera.look_at_from_position(spot + offset, spot)
		if Studio.mean(await studio.picture()).get_luminance() < 0.05:
			dark.append(spot)
	check_equal(dark, [], "the dark spots")


func spots_every_3_m(columns, rows):
	return range(columns * rows).map(func(i): return Vector3(i % columns, 0, i / columns) * 3)


func centre_of(room):
	return Vector3(room.x.x + room.x.y, 0, room.z.x + room.z.y) / 2


func hall(width, depth):
	var dungeon = add(LoamDungeon3D.new(), studio)
	dungeon.plan = LoamDungeonPlan.new()
	dungeon.plan.json = JSON.stringify({"rooms": [{"x": [-1, width], "z": [-1, depth]}]})
	return dungeon


func test_each_room_is_lit_by_its_torch():
	darken()
	var dungeon = add(LoamDungeon3D.new(), studio)
	dungeon.plan = LoamDungeonPlan.generate(7, 24)
	await check_lit(Array(dungeon.plan.rooms).map(centre_of))


func test_a_hall_is_lit_by_a_torch_every_3_m():
	darken()
	hall(16, 16)
	await check_lit(spots_every_3_m(6, 6))


func test_a_corridor_is_lit_with_more_than_32_torches_in_view():
	darken()
	hall(1, 150)
	studio.camera.fov = 30
	await check_lit(spots_every_3_m(1, 48).slice(1), Vector3.UP, Vector3(0, 0.5, -2))


func test_a_baked_hall_is_lit():
	darken()
	var dungeon = hall(10, 10)
	await ticks()
	add(dungeon.bake_to_nodes(), studio)
	dungeon.free()
	await check_lit(spots_every_3_m(4, 4))


func test_a_wide_floor_is_lit():
	darken()
	var ground = add(LoamFloor3D.new(), studio)
	ground.points = [Vector2(-1, -1), Vector2(11, -2), Vector2(12, 11), Vector2(-2, 10)]
	await check_lit(spots_every_3_m(4, 4))


func test_a_long_wall_is_lit():
	darken()
	add(LoamWall3D.new(), studio).points = [Vector2(-1, 0), Vector2(40, 0)]
	var spots = spots_every_3_m(13, 1).map(func(spot): return spot + Vector3.UP)
	await check_lit(spots, Vector3.BACK, Vector3(0, 0, 2))


func test_a_large_dungeon_is_lit_near_by_and_takes_few_draw_calls_from_afar():
	darken()
	var dungeon = add(LoamDungeon3D.new(), studio)
	dungeon.plan = LoamDungeonPlan.generate(7, 300)
	await check_lit(Array(dungeon.plan.rooms).slice(0, 20).map(centre_of))
	studio.camera.environment.background_color = Color.RED
	studio.camera.fov = 90
	studio.camera.look_at_from_position(Vector3(0, 400, 1), Vector3.ZERO)
	check(Studio.share(await studio.picture(), Studio.is_background) < 1, "it is not drawn from afar")
	var calls = studio.get_render_info(
		Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME
	)
	check(calls < 600, "it takes %d draw calls" % calls)
	dungeon.hide()
	check_equal(
		Studio.share(await studio.picture(), Studio.is_background), 1.0, "the background, once hidden"
	)
