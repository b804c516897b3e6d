extends "../support/case.gd"
## Follows the packaged guide as a reader would.

var guide = FileAccess.get_file_as_string("res://addons/loam/docs/first-world.md")


func find_all(pattern):
	return RegEx.create_from_string(pattern).search_all(guide).map(func(found): return found.strings)


func build_world():
	var world = Node3D.new()
	for row in find_all(r"\| `([\w/]+)` \| `([\w/.]+)` \|"):
		var node = (
			load("res://" + row[2]).instantiate()
			if row[2].ends_with(".tscn")
			else ClassDB.instantiate(row[2])
		)
		node.name = row[1].get_file()
		add(node, world.get_node("./" + row[1].get_base_dir()))
	for file in find_all(r"(?s)(?:Save this|Attach this to `(\w+)`,) as `([\w.]+)`.*?```\w+\n(.*?)```"):
		FileAccess.open("res://" + file[2], FileAccess.WRITE).store_string(file[3])
		if file[1]:
			(world if file[1] == "World" else world.get_node(file[1])).set_script(load("res://" + file[2]))
	return add(world)


func test_the_player_walks_through_the_door_and_up_the_ramp_under_a_moving_sun():
	var world = build_world()
	await RenderingServer.frame_post_draw
	var drawn = tree.root.get_render_info(
		Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_OBJECTS_IN_FRAME
	)
	check(drawn > 0, "nothing is drawn")
	# The walk goes undrawn. With only the render loop off, Godot draws while GPU resources are pending.
	tree.root.disable_3d = true
	afterwards(func(): tree.root.disable_3d = false)
	var sun_at_nine = world.get_node("Sky").get_sun().basis.z
	Input.action_press("loam_move_forward")
	await ticks(600)
	Input.action_release("loam_move_forward")
	check_near(world.dungeon.to_local(world.player.position), Vector3(0, 1, -5.6), 0.05, "the player")
	check(
		sun_at_nine.y > 0.5 and world.get_node("Sky").get_sun().basis.z.y > sun_at_nine.y,
		"the sun is not rising"
	)
