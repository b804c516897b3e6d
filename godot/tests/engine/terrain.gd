extends "../support/case.gd"
## LoamTerrain3D's queries, and its collision as Godot's physics sees it.

const Props := preload("../support/props.gd")
## Jolt rounds a height field.
const RAY_TOLERANCE := 0.03

var terrain


func add_terrain(world_seed = 0):
	terrain = LoamTerrain3D.new()
	terrain.world_seed = world_seed
	terrain.view_distance = 128
	return add(terrain)


func add_pad(centre, size):
	var pad = LoamTerrainPad3D.new()
	pad.position = centre
	pad.size = size
	return add(pad)


func check_solid_at(x, z):
	var hit = Props.ray_down(stage, x, z)
	if check(not hit.is_empty(), "there is no ground at %s, %s" % [x, z]):
		check_near(hit.position.y, terrain.height_at(x, z), RAY_TOLERANCE, "the ray at %s, %s" % [x, z])


func test_five_awkward_seeds_give_five_worlds():
	add_terrain()
	var worlds = {}
	for world_seed in [0, 1, -1, (1 << 32) - 1, 1 << 32]:
		terrain.world_seed = world_seed
		check_equal(terrain.world_seed, world_seed)
		worlds[terrain.sample_heights(Vector2i.ZERO, Vector2i(8, 8))] = true
	check_equal(worlds.size(), 5)


func test_samples_come_in_rows_and_equal_height_at():
	add_terrain(7)
	add_pad(Vector3(-20, 3, 60), Vector2(10, 10))
	var heights = terrain.sample_heights(Vector2i(-70, 40), Vector2i(131, 37))
	check_equal(heights.size(), 131 * 37)
	for index in range(0, heights.size(), 13):
		check_equal(heights[index], terrain.height_at(index % 131 - 70, index / 131 + 40))


func test_it_answers_outside_the_tree():
	var detached = LoamTerrain3D.new()
	check_equal(detached.height_at(5000.5, -321.25), add_terrain().height_at(5000.5, -321.25))
	check_logs("scene tree", detached.finish_loading)
	detached.free()


func test_godots_ray_agrees_with_height_at_and_normal_at():
	add(Props.camera(Vector3(-300, 50, 700)))
	add_terrain(3).finish_loading()
	var random = RandomNumberGenerator.new()
	random.seed = 1
	for sample in 400:
		var x = -300 + random.randf_range(-40, 40)
		var z = 700 + random.randf_range(-40, 40)
		check_solid_at(x, z)
		# The same on the borders of chunks, and at their corners.
		check_solid_at(snappedf(x, 32), z)
		check_solid_at(x, snappedf(z, 32))
		check_solid_at(snappedf(x, 32), snappedf(z, 32))
	var hit = Props.ray_down(stage, -299.8, 700.3)
	check_near(hit.normal, terrain.normal_at(-299.8, 700.3), 0.02, "the normal")
	check_equal(hit.collider, terrain)


func test_collision_follows_the_camera():
	var camera = add(Props.camera(Vector3.ZERO))
	add_terrain().finish_loading()
	camera.position.x = 5000
	await ticks(30)
	check_solid_at(5050, 0)
	check_equal(Props.ray_down(stage, 0, 0), {})


func test_every_character_has_ground_however_far_from_the_camera():
	add(Props.camera(Vector3.ZERO))
	add_terrain().settings = LoamTerrainSettings.new()
	terrain.settings.preset = LoamTerrainSettings.PRESET_PRAIRIE
	var walkers = []
	for x in [-3000, 900]:
		walkers.append(add(Props.character(Vector3(x, terrain.height_at(x, 20) + 0.5, 20))))
		walkers[-1].desired_velocity = Vector3(20, 0, 7)
	await ticks(240)
	for walker in walkers:
		var feet = walker.position
		check(feet.z > 45, "it only reached %s" % feet)
		check(walker.is_grounded(), "it is in the air")
		check_near(feet.y, terrain.height_at(feet.x, feet.z), 0.1)
		check_solid_at(feet.x + 5, feet.z)


func test_a_rigid_body_rests_on_it():
	add_terrain()
	add_pad(Vector3(0, 2, 0), Vector2(8, 8))
	var crate = add(Props.box(Vector3(0, 4, 0), Vector3.ONE, RigidBody3D.new()))
	await ticks(120)
	check_near(crate.position.y, 2.5, 0.05)


func test_a_new_seed_replaces_the_ground_by_the_next_tick():
	add_terrain().finish_loading()
	terrain.world_seed = 99
	await ticks(1)
	check_solid_at(1, 1)


func test_a_pad_levels_the_ground_until_it_goes():
	var natural = add_terrain().height_at(12, 3)
	var pad = add_pad(Vector3(0, 9, 0), Vector2(8, 30))
	pad.rotation.y = PI / 2
	terrain.finish_loading()
	check_equal([terrain.height_at(12, 3), terrain.normal_at(12, 3)], [9.0, Vector3.UP])
	check_solid_at(12, 3)
	pad.free()
	terrain.finish_loading()
	check_equal(terrain.height_at(12, 3), natural)
	check_solid_at(12, 3)


func test_the_collision_layer_applies_at_once():
	add_terrain().finish_loading()
	terrain.collision_layer = 4
	check_equal(Props.ray_down(stage, 0, 0, 1), {})
	check_equal(Props.ray_down(stage, 0, 0, 4).collider, terrain)


func test_it_leaves_nothing_behind():
	add_terrain().finish_loading()
	check_equal(terrain.get_child_count(true), 0)
	terrain.free()
	check_equal(Props.ray_down(stage, 0, 0), {})


func test_bad_input_is_named_and_changes_nothing():
	add_terrain()
	check(is_nan(check_logs("LoamTerrain3D", func(): return terrain.height_at(NAN, 0))), "NaN has a height")
	check_logs("LoamTerrain3D", func(): terrain.normal_at(0, 1e30))
	for size in [Vector2i(-1, 4), Vector2i(1 << 30, 1 << 30)]:
		var heights = check_logs("LoamTerrain3D", func(): return terrain.sample_heights(Vector2i.ZERO, size))
		check_equal(heights.size(), 0)
	check_logs("generator_version 2", func(): terrain.generator_version = 2)
	check_logs("view_distance", func(): terrain.view_distance = -1)
	check_equal([terrain.generator_version, terrain.view_distance], [1, 128.0])


func test_grass_is_silent_when_headless():
	var grass = add(LoamGrass3D.new(), add_terrain())
	await ticks(2)
	check_equal(grass.get_child_count(true), 0)
	check_logs("density", func(): grass.density = NAN)
