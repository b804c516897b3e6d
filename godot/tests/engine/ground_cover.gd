extends "../support/saves.gd"
## Biomes and ground layers as a script sees them.

const WOOD := Vector3(-238, 0, -241)

var terrain


func biome(preset, settings = {}):
	return made(made(LoamBiome.new(), {"preset": preset}), settings)


func test_an_added_biome_gets_the_next_number_and_brings_its_own_scatter():
	terrain = add(Props.terrain())
	var scatter = add(LoamScatter3D.new(), terrain)
	var trees = scatter.find_items(WOOD, 60, 0)
	terrain.biomes = [
		biome(LoamBiome.PRESET_SNOW), biome(LoamBiome.PRESET_FOREST, {"resource_name": "Taiga"})
	]
	check_equal(
		Array(terrain.get_biome_names()), ["Meadow", "Taiga", "Steppe", "Wetland", "Highland", "Snow"]
	)
	check_equal([terrain.biome_at(WOOD.x, WOOD.z), scatter.find_items(WOOD, 60, 0)], [1, trees])
	terrain.biomes.append(biome(LoamBiome.PRESET_DESERT))
	terrain.paint_biome(WOOD, 130, 6)
	check_equal(terrain.biome_at(WOOD.x, WOOD.z), 6)
	var rules = Array(scatter.find_items(WOOD, 60)).map(scatter.get_item_rule)
	check(rules.size() > 10 and rules.all(func(rule): return rule in [7, 8]), "the rules are %s" % [rules])
	terrain.biomes[0].min_height = -5
	check_equal(terrain.biome_at(0, 0), 5)


func test_layer_at_follows_the_rules_the_roads_and_the_brush_and_a_save_keeps_the_paint():
	terrain = add(made(Props.terrain(), {"name": "Land"}))
	check_equal([terrain.layer_at(0, 0), terrain.get_layer(-1)], [-1, null])
	var moss = LoamGroundLayer.new()
	terrain.layers = [{"roads_only": true}, {}, {"min_slope": 0.7}, {"coverage": 0}].map(
		func(settings): return made(LoamGroundLayer.new(), settings)
	)
	terrain.biomes = [biome(LoamBiome.PRESET_FOREST, {"layers": [moss]})]
	add(made(LoamTerrainRoad3D.new(), {"curve": Props.curve([Vector3(0, 0, 40), Vector3(20, 0, 40)])}))
	terrain.sculpt(Vector3(50, 0, 0), 10, 20)
	check_equal([terrain.layer_at(9, 40), terrain.layer_at(0, 0), terrain.layer_at(55, 0)], [0, 1, 2])
	check_equal(terrain.get_layer(terrain.layer_at(WOOD.x, WOOD.z)), moss)
	await ticks(2)
	terrain.paint_layer(Vector3.ZERO, 4, 3)
	save()
	terrain.paint_layer(Vector3.ZERO, 4, -1)
	check_equal(terrain.layer_at(0, 0), 1)
	restore()
	check_equal(terrain.layer_at(0, 0), 3)


func test_what_is_out_of_range_is_refused_and_the_ground_stays():
	terrain = add(made(Props.terrain(), {"layers": [LoamGroundLayer.new()]}))
	check_logs("layer must be from -1 to 0", terrain.paint_layer.bind(Vector3.ZERO, 4, 1))
	check_logs("biome must be from -1 to 4", terrain.paint_biome.bind(Vector3.ZERO, 4, 5))
	terrain.layers[0].coverage = NAN
	check_equal(check_logs("in ground layer 0, coverage", terrain.layer_at.bind(0, 0)), 0)
	terrain.layers[0].coverage = 1
	terrain.layers.resize(17)
	check_equal(check_logs("the limit is 16", terrain.get_layer_count), 1)
	terrain.layers.resize(16)
	terrain.biomes.resize(9)
	check_equal(check_logs("the limit is 8", terrain.get_biome_names).size(), 5)
