extends "../support/viewport_mouse.gd"
## The viewport tools of dungeons, walls and floors.

const Props := preload("../support/props.gd")


func flat(points):
	return Array(points).map(func(point): return [int(point.x), int(point.y)])


func test_a_room_is_moved_and_resized_on_the_grid_with_undo_and_rebuilds_as_it_goes():
	var dungeon = LoamDungeon3D.new()
	dungeon.plan = LoamDungeonPlan.new()
	await open_with(dungeon)
	var room = dungeon.plan.rooms[0]
	var is_built = func():
		check_equal(Props.ray_down(dungeon, 5.7, -4).get("collider"), dungeon, "in mid-drag, the roof")
	await drag(Vector3(0, 0, -4), Vector3(2.1, 0, -3.9), is_built)
	check_equal([room.x, room.z], [Vector2(-2, 6), Vector2(-8, 0)])
	await drag(Vector3(-2.6, 0, -4), Vector3(-4.2, 0, -3))
	await drag(Vector3(6, 3, 0), Vector3(6, 4.55, 0))
	check_equal([room.x, room.z, room.height], [Vector2(-3.5, 6), Vector2(-8, 0), 4.5])
	for step in 3:
		await undo()
	check_equal([room.x, room.height], [Vector2(-4, 4), 3.0], "after undoing")
	await undo(true)
	check_equal(room.x, Vector2(-2, 6), "after redoing")


func test_a_dungeon_is_drawn_from_nothing_and_baked():
	await open_with(LoamDungeon3D.new())
	await push_button("Room")
	await drag(Vector3(-4.9, 0, -4.9), Vector3(-1.1, 0, -1.1))
	await drag(Vector3(3.9, 0, -4.9), Vector3(-0.4, 0, -1.1))
	await push_button("Doorway")
	await drag(Vector3(-0.75, 0, -3.9), Vector3(-0.75, 0, -2.1))
	await drag(Vector3(1.1, 0, -0.75), Vector3(2.9, 0, -0.75))
	await push_button("Ramp")
	await drag(Vector3(-2.1, 0, -4.9), Vector3(-4.9, 0, -4.1))
	var plan = node.plan
	check_equal(plan.rooms.map(func(it): return it.x), [Vector2(-5, -1), Vector2(-0.5, 4)])
	check_equal(plan.doorways.map(func(it): return it.opens), ["", "+z"])
	check_equal([plan.ramps[0].rises, plan.ramps[0].to, Array(node.get_plan_errors())], ["-x", 1.0, []])
	await click(Vector3(-3.5, 0, -4.5), MOUSE_BUTTON_RIGHT)
	check_equal(plan.ramps.size(), 0, "ramps after a right click")
	await push_button("Bake")
	var meshes = scene.find_children("", "MeshInstance3D")
	check_equal([meshes.size(), meshes[0].owner, node.visible], [1, scene, false])
	await undo()
	await undo()
	check_equal([scene.get_child_count(), node.visible, plan.ramps.size()], [1, true, 1])


func test_a_stair_a_pillar_and_a_pit_are_drawn_and_moved():
	var dungeon = LoamDungeon3D.new()
	dungeon.plan = LoamDungeonPlan.new()
	await open_with(dungeon)
	await push_button("Stair")
	await drag(Vector3(-3.9, 0, -7.9), Vector3(-1.1, 0, -7.1))
	await push_button("Pillar")
	await drag(Vector3(2.1, 0, -2.9), Vector3(2.9, 0, -2.1))
	await push_button("Pit")
	await drag(Vector3(-2.9, 0, -2.9), Vector3(-1.1, 0, -1.1))
	var plan = dungeon.plan
	check_equal([plan.ramps[0].steps, plan.ramps[0].rises, plan.pillars[0].height], [true, "+x", 0.0])
	check_equal([plan.pits[0].x, plan.pits[0].floor, plan.pits[0].depth], [Vector2(-3, -1), 0.0, 0.75])
	await push_button("Pit")
	await drag(Vector3(2.5, 0, -2.5), Vector3(1.5, 0, -2.5))
	check_equal(
		[plan.pillars[0].x, plan.pillars[0].height, Array(node.get_plan_errors())], [Vector2(1, 2), 0.0, []]
	)


func test_furnishings_are_shown_in_the_editor_and_left_out_of_the_scene():
	var dungeon = LoamDungeon3D.new()
	var rule = LoamDungeonFurnishing.new()
	var crate = Props.box(Vector3.ZERO, Vector3.ONE)
	crate.name = "Crate"
	rule.scene = Props.packed(crate)
	dungeon.plan = LoamDungeonPlan.new()
	dungeon.furnishing_rules = [rule]
	dungeon.plan.doorways[0].lock = "brass"
	await open_with(dungeon)
	var packed = PackedScene.new()
	packed.pack(scene)
	check_equal([dungeon.get_furnishings().size(), packed.get_state().get_node_count()], [2, 2])


func test_a_click_steps_a_segment_and_its_opening_stays_put_when_a_point_is_dragged():
	await open_with(LoamWall3D.new())
	var openings = func(): return [Array(node.doorways), Array(node.windows)]
	for expected in [[[9], []], [[], [9]], [[], []], [[9], []]]:
		await click(Vector3(0.5, 1.25, 2))
		check_equal(openings.call(), expected)
	await drag(Vector3(-2, 0, -2), Vector3(-4.2, 0, -1.8))
	check_equal(flat(node.points), [[-4, -2], [2, -2], [2, 2], [-2, 2], [-4, -2]])
	check_equal(openings.call(), [[11], []])
	await undo()
	check_equal([node.points[0], openings.call()], [Vector2(-2, -2), [[9], []]])


func test_a_wall_is_drawn_and_gains_and_loses_corners():
	await open_with(LoamWall3D.new())
	await push_button("Draw")
	for point in [Vector3(-3, 0, -3), Vector3(4.2, 0, -3), Vector3(4, 0, 2.9), Vector3(-3, 0, -3)]:
		await click(point)
	check_equal(flat(node.points), [[-3, -3], [4, -3], [4, 3], [-3, -3]])
	await push_button("Corner")
	await click(Vector3(-3, 0, 3))
	await click(Vector3(4, 0, -3), MOUSE_BUTTON_RIGHT)
	check_equal(flat(node.points), [[-3, -3], [4, 3], [-3, 3], [-3, -3]])


func test_a_floor_gets_a_hole_whose_corners_can_be_dragged():
	var slab = LoamFloor3D.new()
	slab.storey = 1
	await open_with(slab)
	await drag(Vector3(2, 2.5, 2), Vector3(4, 2.5, 3))
	await push_button("Hole")
	await drag(Vector3(-1, 2.5, -1), Vector3(1, 2.5, 1))
	await push_button("Hole")
	await drag(Vector3(1, 2.5, 1), Vector3(2, 2.5, 1))
	check_equal([node.points[2], flat(node.holes[0])], [Vector2(4, 3), [[-1, -1], [1, -1], [2, 1], [-1, 1]]])
	await undo()
	await undo()
	check_equal(node.holes.size(), 0, "holes after undoing")
