extends "../support/viewport_mouse.gd"
## The terrain's brushes in the viewport.

const FILE := "res://tests/editor/empty_edits.res"
const LEFT := Vector3(-3, 0, 0)
const RIGHT := Vector3(3, 0, 0)


func open_on_level_ground():
	var terrain = LoamTerrain3D.new()
	terrain.view_distance = 64
	await open_with(terrain)
	afterwards(func(): DirAccess.remove_absolute(FILE))
	add(LoamTerrainHeightmap3D.new(), scene).image = Image.create_empty(2, 2, false, Image.FORMAT_RF)
	var toolbar = EditorInterface.get_base_control().find_child("LoamToolbar", true, false)
	var sliders = toolbar.find_children("", "EditorSpinSlider", true, false)
	sliders[0].value = 2
	sliders[1].value = 1


func test_a_stroke_is_one_step_of_undo_in_a_file_beside_the_scene():
	await open_on_level_ground()
	await push_button("Raise")
	await drag(LEFT, RIGHT)
	var raised = node.height_at(0, 0)
	check(raised > 0.3 and node.height_at(-2, 0) > 0.3, "it rose by %s" % raised)
	check_equal([node.edits.resource_path, EditorInterface.is_object_edited(node.edits)], [FILE, true])
	await push_button("Flatten")
	await drag(Vector3(0, 0, 4), Vector3(0, 0, -4))
	check_near(node.height_at(0, 0), 0.0, 0.001, "when flattened")
	await undo()
	check_equal(node.height_at(0, 0), raised)
	await undo()
	check_equal([node.height_at(0, 0), node.edits.get_tile_count()], [0.0, 0])
	await undo(true)
	check_equal(node.height_at(0, 0), raised)


func test_every_brush_changes_the_edits():
	await open_on_level_ground()
	node.layers = [LoamGroundLayer.new()]
	var seen = {PackedByteArray(): true}
	for mode in ["Lower", "Smooth", "Ramp", "Biome", "Layer", "Grass", "Scatter", "Hole"]:
		await push_button(mode)
		await drag(LEFT, RIGHT)
		check(node.edits.data not in seen, mode + " did nothing")
		seen[node.edits.data] = true
	check_equal(node.intersect_ray(Vector3.UP * 9, Vector3.DOWN * 9), {}, "the hole")
