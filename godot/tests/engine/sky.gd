extends "../support/case.gd"
## LoamSky3D's lights on the clock, the quality tiers, and the fish's pace.

const Props := preload("../support/props.gd")


func test_the_sun_rises_in_the_east_and_the_moon_takes_over_at_night():
	var sky = add(LoamSky3D.new())
	sky.rotation.y = 1.0
	for hour in [0.0, 5.9, 6.1, 12.0, 17.9, 18.1, 24.0 * 36500 + 9]:
		GameClock.total_seconds = hour * 3600
		await ticks()
		var angle = (GameClock.day_fraction - 0.25) * TAU
		var to_sun = Vector3(cos(angle), sin(angle), 0).rotated(Vector3.RIGHT, deg_to_rad(25))
		check_near(sky.get_sun().global_basis.z, to_sun, 0.003, "the sun at %s" % hour)
		check_near(sky.get_moon().global_basis.z, -to_sun, 0.003, "the moon at %s" % hour)
		check_equal([sky.get_sun().visible, sky.get_moon().visible], [to_sun.y > 0, to_sun.y < 0])


func test_the_light_turns_once_a_game_minute():
	GameClock.total_seconds = 9 * 3600
	var sun = add(LoamSky3D.new()).get_sun()
	var seen = {}
	await each_tick(4, func(): seen[sun.basis] = true)
	check_equal(seen.size(), 3, "directions in two game minutes")


func test_it_works_on_a_copy_of_the_users_environment_and_leaves_with_it():
	var sky = add(LoamSky3D.new())
	var own = Environment.new()
	own.glow_enabled = true
	sky.environment = own
	await ticks()
	var world = stage.get_world_3d()
	check(world.environment.glow_enabled and world.environment.fog_enabled, "the copy lacks something")
	check(own.sky == null and not own.fog_enabled, "the original has changed")
	sky.free()
	check_equal(world.environment, null)


func test_later_changes_to_the_users_environment_take_effect():
	var sky = add(LoamSky3D.new())
	sky.environment = Environment.new()
	var changes = {
		"glow_enabled": true,
		"glow_levels/2": 0.5,
		"tonemap_exposure": 2.0,
		"ambient_light_energy": 0.25,
		"sdfgi_max_distance": 512.0,
		"adjustment_color_correction": GradientTexture1D.new(),
	}
	for name in changes:
		for value in [changes[name], Environment.new().get(name)]:
			sky.environment.set(name, value)
			await ticks(2)
			check_equal(stage.get_world_3d().environment.get(name), sky.environment.get(name), name)


func test_the_sky_keeps_its_own_part_of_an_environment_that_changes():
	var sky = add(LoamSky3D.new())
	sky.follow_clock = false
	var own = Environment.new()
	sky.environment = own
	await ticks(2)
	var before = stage.get_world_3d().environment.duplicate()
	own.background_mode = Environment.BG_COLOR
	own.ambient_light_color = Color.RED
	own.fog_density = 0.2
	own.fog_depth_end = 5
	await ticks(2)
	for name in ["background_mode", "sky", "ambient_light_color", "fog_density", "fog_depth_end"]:
		check_equal(stage.get_world_3d().environment.get(name), before.get(name), name)
	check_equal([own.sky == null, own.fog_enabled, own.ambient_light_color], [true, false, Color.RED])


func test_it_mends_itself_when_a_light_is_freed():
	var sky = add(LoamSky3D.new())
	sky.get_sun().free()
	await ticks(2)
	check_equal([sky.get_sun().get_parent(), sky.get_child_count(true)], [sky, 3])


func test_a_boost_survives_a_change_of_tier():
	var grass = add(LoamGrass3D.new())
	for tier in [[LoamQuality.LOW, 48, 40], [LoamQuality.MEDIUM, 96, 60], [LoamQuality.HIGH, 160, 80]]:
		grass.boost = true
		use_quality(tier[0])
		check_equal(LoamQuality.get_tier(), tier[0])
		check_near(grass.get_effective_density(), tier[1] * 1.8, 0.001)
		check_near(grass.get_effective_view_distance(), tier[2] * 1.35, 0.001)
		grass.boost = false
		check_near(grass.get_effective_density(), tier[1], 0.001)
	check_logs("tier must be from 0 to 2", func(): LoamQuality.set_tier(3))


func test_fish_flee_from_a_wading_character_and_stop_with_the_clock():
	add(Props.camera(Vector3(0, 2, -68)))
	var terrain = add(Props.terrain())
	var fish = add(LoamFish3D.new(), terrain)
	await ticks(2)
	var spot = fish.get_positions()[0]
	spot.y = terrain.height_at(spot.x, spot.z)
	add(Props.character(spot))
	await ticks(120)
	var near = Array(fish.get_positions()).filter(func(at): return (at - spot).slide(Vector3.UP).length() < 2)
	check_equal(near, [])
	GameClock.paused = true
	await ticks(2)
	var before = fish.get_positions()
	await ticks(10)
	check(fish.get_positions() == before, "they swim on")
