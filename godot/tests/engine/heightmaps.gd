extends "../support/saves.gd"
## Heights from images, and to them.

const Project := preload("../support/project.gd")
const REGION := Rect2i(200, 300, 65, 65)


func slope():
	return Image.create_from_data(
		2, 2, false, Image.FORMAT_RF, PackedFloat32Array([0, 1, 0, 1]).to_byte_array()
	)


func stamp(image, settings = {}):
	var defaults = {"image": image, "size": Vector2(64, 64), "height": 10.0, "position": Vector3.UP * 50}
	return add(made(LoamTerrainHeightmap3D.new(), defaults.merged(settings, true)))


func test_it_lies_along_its_nodes_x_blends_outside_and_carries_roads_and_edits():
	var terrain = add(Props.terrain())
	var natural = terrain.height_at(65, 0)
	var node = stamp(slope())
	check_equal([-32, 0, 32, 65].map(terrain.height_at.bind(0)), [50.0, 55.0, 60.0, natural])
	add(made(LoamTerrainRoad3D.new(), {"curve": Props.curve([Vector3(0, 0, -9), Vector3(0, 0, 9)])}))
	check_near(terrain.height_at(0, 0), 55.0, 0.001, "the road")
	node.rotation.y = PI / 2
	check_near(terrain.height_at(20, -32), 60.0, 0.001, "when turned")
	terrain.sculpt(Vector3(20, 0, -32), 4, 1)
	check_near(terrain.height_at(20, -32), 61.0, 0.001, "when sculpted")


func test_each_format_brings_a_region_back_at_its_full_precision():
	var terrain = add(Props.terrain())
	var heights = terrain.sample_heights(REGION.position, REGION.size)
	for extension in ["exr", "png", "r16", "raw"]:
		var path = temporary_file(PackedByteArray(), extension)
		check_equal(terrain.export_heightmap(path, REGION, -10, 100), OK)
		var node = stamp(
			LoamTerrainHeightmap3D.load_image(path), {"height": 100, "position": Vector3(32, -10, 32)}
		)
		var copy = terrain.sample_heights(Vector2i.ZERO, REGION.size)
		var worst = range(heights.size()).map(func(index): return absf(copy[index] - heights[index])).max()
		check_near(worst, 0.0, 0.00002 if extension == "exr" else 0.0008, extension)
		node.free()


func test_bad_images_and_files_are_refused_with_their_cause_and_8_bits_are_warned_of():
	var terrain = add(Props.terrain())
	var node = stamp(slope())
	var holed = slope()
	holed.set_pixel(1, 0, Color(NAN, 0, 0))
	check_logs("(1, 0) is NaN", func(): node.image = holed)
	check_logs("8194 by 2", func(): node.image = Image.create_empty(8194, 2, false, Image.FORMAT_RF))
	check_equal(terrain.height_at(0, 0), 55.0)
	var read = func(bytes, extension): LoamTerrainHeightmap3D.load_image(temporary_file(bytes, extension))
	var shallow = Image.create_empty(4, 4, false, Image.FORMAT_RGB8)
	check_logs("square", read.bind(PackedByteArray([1, 2, 3, 4]), "r16"))
	check_logs("PNG", read.bind(shallow.save_png_to_buffer().slice(0, 40), "png"))
	check_logs("EXR", read.bind(PackedByteArray([1, 2, 3]), "exr"))
	check_logs("8 bits", read.bind(shallow.save_png_to_buffer(), "png"))
	check_logs("8 bits", func(): node.image = shallow)
	check_logs("only 0 to 1", terrain.export_heightmap.bind(temporary_file(PackedByteArray(), "png"), REGION))


func test_an_imported_file_reaches_an_exported_game():
	var project = Project.new(self)
	project.write("hill.r16", "aabbccdd")
	project.add_autoload(
		"Probe", 'extends Node\nfunc _ready(): print(load("res://hill.r16").get_pixel(1, 0).r * 65535)'
	)
	var output = project.export_pack() + project.run_pack()
	check("25186" in output or "25185.99" in output, output)
	check("ERROR" not in output, output)


func test_a_mirrored_node_mirrors_its_image():
	var terrain = add(Props.terrain())
	var image = slope()
	image.rotate_90(CLOCKWISE)
	var node = stamp(image)
	for case in [[Vector3.ONE, 60.0], [Vector3(-1, 1, 1), 60.0], [Vector3(1, 1, -1), 50.0]]:
		node.basis = Basis.from_scale(case[0])
		check_equal(terrain.height_at(0, 32), case[1], str(case[0]))
