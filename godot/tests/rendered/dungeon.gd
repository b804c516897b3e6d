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
