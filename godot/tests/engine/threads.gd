extends "../support/case.gd"
## What a game may do on its own threads.


func on_a_thread(job):
	var thread = Thread.new()
	thread.start(job)
	return thread.wait_to_finish()


func test_a_scene_loads_and_instantiates_on_other_threads():
	var text = (
		"[gd_scene format=3]\n"
		+ '[sub_resource type="LoamDungeonRoom" id="room"]\n'
		+ '[sub_resource type="LoamDungeonPlan" id="plan"]\nrooms = [SubResource("room")]\n'
		+ '[sub_resource type="LoamStatCurve" id="curve"]\nmax_bonus = 5\n'
		+ '[node name="Dungeon" type="LoamDungeon3D"]\n'
		+ 'plan = SubResource("plan")\nmetadata/curve = SubResource("curve")\n'
		+ '[node name="Terrain" type="LoamTerrain3D" parent="."]\nworld_seed = 4\n'
		+ '[node name="Grass" type="LoamGrass3D" parent="Terrain"]\n'
		+ '[node name="Scatter" type="LoamScatter3D" parent="Terrain"]\n'
		+ '[node name="Fish" type="LoamFish3D" parent="Terrain"]\n'
		+ '[node name="Sky" type="LoamSky3D" parent="."]\n'
		+ '[node name="Character" type="LoamCharacter3D" parent="."]\n'
		+ '[node name="Brain" type="LoamBrain3D" parent="Character"]\nsight_distance = 9.0\n'
		+ '[node name="Routine" type="LoamRoutine" parent="Character"]\npace = 2.0\n'
		+ '[node name="Tree" type="LoamBehaviorTree" parent="Character"]\n'
		+ '[node name="Wait" type="LoamBTWait" parent="Character/Tree"]\nseconds = 2.0\n'
	)
	var path = temporary_file(text.to_utf8_buffer(), "tscn")
	ResourceLoader.load_threaded_request(path)
	while ResourceLoader.load_threaded_get_status(path) == ResourceLoader.THREAD_LOAD_IN_PROGRESS:
		await tree.process_frame
	# Godot leaks its load token if the scene is taken before the loading thread has let go of that.
	OS.delay_msec(100)
	var dungeon = add(on_a_thread(ResourceLoader.load_threaded_get(path).instantiate))
	await ticks(2)
	check_equal(dungeon.get_meta("curve").bonus(999), 5)
	check_equal(dungeon.get_node("Terrain").world_seed, 4)
	check_equal(dungeon.get_box_count(), 6, "boxes")
	dungeon.plan.doorways.append(LoamDungeonDoorway.new())
	check(dungeon.get_box_count() > 6, "an edit on the main thread changed nothing")


func test_a_thread_may_sample_a_terrain_of_its_own():
	var sample = func():
		var terrain = LoamTerrain3D.new()
		var heights = terrain.sample_heights(Vector2i.ZERO, Vector2i(70, 70))
		terrain.free()
		return heights
	check_equal(on_a_thread(sample), sample.call())


func test_a_terrain_in_the_tree_refuses_other_threads():
	var terrain = add(LoamTerrain3D.new())
	check(is_nan(check_logs("main thread", on_a_thread.bind(terrain.height_at.bind(0, 0)))), "it answered")
