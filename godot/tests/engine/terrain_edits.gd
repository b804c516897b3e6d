extends "../support/saves.gd"
## The terrain's brushes in a running game.

const SPOT := Vector3(100.4, 0, -63.7)

var terrain


func add_terrain():
	terrain = add(made(LoamTerrain3D.new(), {"name": "Land", "view_distance": 64}))
	return terrain


func height(at = SPOT):
	return terrain.height_at(at.x, at.z)


func ground(at = SPOT):
	return Vector3(at.x, height(at), at.z)


func test_sculpt_moves_the_centre_by_the_amount_even_on_a_pad_and_godots_ray_follows():
	add_terrain()
	add(made(LoamTerrainPad3D.new(), {"position": SPOT + Vector3.UP * 20, "size": Vector2(40, 40)}))
	add(Props.camera(SPOT + Vector3.UP * 40))
	await ticks(3)
	terrain.sculpt(SPOT, 8, -3)
	check_near(height(), 17.0, 0.001)
	check_equal(height(SPOT + Vector3.RIGHT * 9.5), 20.0, "beyond the radius")
	await ticks(2)
	check_near(Props.ray_down(stage, SPOT.x, SPOT.z).position.y, 17.0, 0.03, "Godot's ray")
	terrain.clear_edits()
	check_equal(height(), 20.0, "after clear_edits()")


func test_whatever_stands_on_edited_ground_follows_it_up_and_down():
	add_terrain()
	add(made(LoamTerrainPad3D.new(), {"position": Vector3.UP * 20, "size": Vector2(90, 90)}))
	var stock = (
		Props
		. script(
			"extends CharacterBody3D\nfunc _physics_process(delta):\n\tvelocity.y -= 9.8 * delta\n\tmove_and_slide()"
		)
	)
	var bodies = [
		add(Props.character(Vector3(-2, 20, 0))),
		add(Props.box(Vector3(2, 20.5, 0), Vector3.ONE, RigidBody3D.new())),
		add(
			Props.with_shape(
				made(stock.new(), {"position": Vector3(0, 20, 3)}), CapsuleShape3D.new(), Vector3.UP
			)
		),
	]
	for level in [26.0, 26.3, 22.0]:
		await ticks(120)
		terrain.flatten(Vector3.UP * level, 20)
		await ticks(100)
		for index in 3:
			check_near(bodies[index].position.y, level + [0, 0.5, 0][index], 0.06, "body %d" % index)


func test_scatter_stands_on_edited_ground_and_can_be_erased_and_added():
	var scatter = add(LoamScatter3D.new(), add_terrain())
	var count = func(): return scatter.find_items(SPOT, 20).size()
	var natural = count.call()
	terrain.paint_scatter(SPOT, 44, 1)
	check(count.call() > natural, "nothing was added")
	var id = scatter.find_items(SPOT, 20)[0]
	var place = scatter.get_item_transform(id).origin
	terrain.sculpt(place, 100, 2)
	check_near(scatter.get_item_transform(id).origin.y, place.y + 2, 0.001)
	for pass_number in 2:
		terrain.paint_scatter(SPOT, 44, -1)
	check_equal(count.call(), 0)


func test_a_hole_lets_a_character_fall_and_can_be_closed():
	add_terrain()
	var walker = add(Props.character(ground()))
	await ticks(20)
	terrain.cut_hole(SPOT, 3)
	await ticks(60)
	check(walker.position.y < height() - 3, "it did not fall")
	terrain.fill_hole(SPOT, 3)
	check_near(
		terrain.intersect_ray(ground() + Vector3.UP, ground() + Vector3.DOWN).position, ground(), 0.001
	)


func test_a_save_holds_the_edits_and_a_level_that_sculpts_as_it_begins_does_so_once():
	var natural = add_terrain().height_at(SPOT.x, SPOT.z)
	terrain.sculpt(SPOT, 8, 5)
	await ticks(3)
	terrain.sculpt(SPOT, 8, -2)
	terrain.paint_biome(SPOT, 8, LoamTerrain3D.BIOME_HIGHLAND)
	save()
	terrain.sculpt(SPOT, 8, 10)
	restore()
	check_near(height(), natural + 3, 0.001, "in place")
	terrain.free()
	restore()
	add_terrain().sculpt(SPOT, 8, 5)
	await ticks(3)
	check_near(height(), natural + 3, 0.001, "in a new copy of the level")
	check_equal(terrain.biome_at(SPOT.x, SPOT.z), LoamTerrain3D.BIOME_HIGHLAND)
	LoamSave.new_game()
	check_near(height(), natural + 5, 0.001, "in a new game")


func test_the_format_1_resource_opens_and_one_that_cannot_be_read_is_kept_as_it_is():
	var natural = add_terrain().height_at(10, -20)
	terrain.edits = load("res://tests/fixtures/edits_1.tres")
	check_near(terrain.height_at(10, -20), natural + 4, 0.001)
	check_equal(terrain.biome_at(10, -20), LoamTerrain3D.BIOME_STEPPE)
	var newer = LoamTerrainEdits.new()
	check_logs("Update Loam", func(): newer.data = PackedByteArray([2, 7]))
	check_equal(newer.data, PackedByteArray([2, 7]))


func test_a_bad_brush_is_refused_with_its_cause_and_changes_nothing():
	var before = add_terrain().sample_heights(Vector2i(90, -70), Vector2i(20, 20))
	check_logs("radius", terrain.sculpt.bind(SPOT, 1e6, 1))
	check_logs("radius", terrain.smooth.bind(SPOT, NAN))
	check_logs("amount", terrain.sculpt.bind(SPOT, 8, INF))
	check_logs("position", terrain.flatten.bind(Vector3(SPOT.x, NAN, SPOT.z), 8))
	check_logs("length", terrain.ramp.bind(SPOT, SPOT + Vector3.RIGHT * 600, 8))
	check_logs("biome", terrain.paint_biome.bind(SPOT, 8, 9))
	check_equal(terrain.sample_heights(Vector2i(90, -70), Vector2i(20, 20)), before)


func test_set_up_is_not_repeated_under_a_persistent_node_and_ends_while_paused():
	var begin = func():
		terrain = add(keep(made(LoamTerrain3D.new(), {"name": "Land", "view_distance": 64}), "land"))
		terrain.clear_edits()
		terrain.sculpt(SPOT, 8, 5)
	begin.call()
	var hill = height()
	await ticks(3)
	terrain.sculpt(SPOT, 8, -2)
	save()
	terrain.free()
	restore()
	tree.paused = true
	afterwards(func(): tree.paused = false)
	begin.call()
	await ticks(3)
	terrain.sculpt(SPOT, 8, -1)
	check_near(height(), hill - 3, 0.001)
	LoamSave.new_game()
	check_near(height(), hill, 0.001, "in a new game")


func test_rising_ground_lifts_a_planks_end_a_stack_and_a_character_over_a_cellar():
	add_terrain()
	add(made(LoamTerrainPad3D.new(), {"position": Vector3.UP * 20, "size": Vector2(90, 90)}))
	add(Props.box(Vector3(0, 10, 30), Vector3(20, 1, 20)))
	var plank = add(Props.box(Vector3(0, 20.2, 0), Vector3(10, 0.4, 1), RigidBody3D.new()))
	var walker = add(Props.character(Vector3(3, 20, 30)))
	var stack = [20.5, 21.5].map(
		func(y): return add(Props.box(Vector3(0, y, 30), Vector3.ONE, RigidBody3D.new()))
	)
	await ticks(60)
	terrain.sculpt(Vector3(4, 0, 0), 3, 3)
	terrain.flatten(Vector3(0, 26, 30), 12)
	await ticks(10)
	check(plank.to_global(Vector3.RIGHT * 4).y > 22.5, "the plank is buried")
	check_near(walker.position.y, 26.0, 0.02, "the character")
	check_near(stack[1].position, Vector3(0, 27.5, 30), 0.1, "the upper box")


func test_a_stored_save_with_edits_and_weather_opens_whole():
	var level = add(made(Node3D.new(), {"name": "Level"}), tree.root)
	afterwards(level.free)
	var land = add(made(Props.terrain(), {"name": "Land", "biomes": [LoamBiome.new()]}), level)
	var sky = add(made(LoamSky3D.new(), {"name": "Sky"}), level)
	land.layers = [made(LoamGroundLayer.new(), {"coverage": 0})]
	var before = land.height_at(16, 16)
	restore("res://tests/fixtures/save_2_land.json")
	check_near(land.height_at(16, 16), before - 2, 0.001)
	check_equal([land.layer_at(16, 16), land.biome_at(16, 16), sky.weather], [0, 5, LoamSky3D.WEATHER_RAIN])
