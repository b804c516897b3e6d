extends "../support/case.gd"
## The dungeon as the renderer draws it.

const Studio := preload("../support/studio.gd")


func test_no_room_has_a_gap_to_the_outside():
	var studio = add(Studio.new(Vector2i(128, 128)))
	var dungeon = add(LoamDungeon3D.new(), studio)
	studio.camera.fov = 100
	check_equal(dungeon.load_plan("res://benchmarks/plans/meat_plant.json"), OK)
	studio.camera.position.y = 100
	check(
		Studio.share(await studio.picture(), Studio.is_background) > 0.5, "this test cannot see the outside"
	)
	for room in JSON.parse_string(dungeon.plan.json).rooms:
		var middle = Vector2(room.x[0] + room.x[1], room.z[0] + room.z[1]) / 2
		studio.camera.position = Vector3(middle.x + 0.13, room.floor + 2.3, middle.y + 0.07)
		for corner in [Vector3(1, 1, 1), Vector3(-1, -1, 1), Vector3(-1, 1, -1), Vector3(1, -1, -1)]:
			studio.camera.basis = Basis.looking_at(corner)
			check_equal(Studio.share(await studio.picture(), Studio.is_background), 0.0, room.name)


func test_a_floor_that_is_level_with_a_pad_hides_the_ground():
	var studio = add(Studio.new())
	var dungeon = add(LoamDungeon3D.new(), studio)
	dungeon.position = Vector3(300.3, 21.7, -40.1)
	dungeon.plan = LoamDungeonPlan.new()
	dungeon.plan.json = '{"rooms": [{"x": [-20, 20], "z": [-20, 20]}]}'
	add(LoamTerrainPad3D.new(), dungeon).size = Vector2(50, 50)
	studio.camera.position = dungeon.position + Vector3(15, 1.7, 15)
	add(LoamTerrain3D.new(), studio).view_distance = 64
	for pitch in [-1.2, -0.2]:
		studio.camera.rotation = Vector3(pitch, 0.7, 0)
		check_equal(
			Studio.share(await studio.picture(), Studio.is_green), 0.0, "green at a pitch of %s" % pitch
		)
	dungeon.position.y -= 0.02
	dungeon.get_child(0).position.y += 0.02
	check(Studio.share(await studio.picture(), Studio.is_green) > 0.3, "this test cannot see the ground")
