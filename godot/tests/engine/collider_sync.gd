extends "../support/case.gd"
## Characters collide with the scene's own colliders, as those change.

const Props := preload("../support/props.gd")

var walker


## Where a character that starts at the origin ends, after walking 6 m along x.
func reach():
	if not walker:
		add(Props.ground())
		walker = add(Props.character())
	walker.teleport(Vector3.ZERO)
	walker.desired_velocity = Vector3(12, 0, 0)
	await ticks(30)
	return walker.position.x


## Its near face is at x = 3.
func add_wall(body = StaticBody3D.new()):
	return add(Props.box(Vector3(3.5, 1, 0), Vector3(1, 2, 4), body))


func check_reach(wanted, what):
	check_near(await reach(), wanted, 0.03, "the reach with " + what)


func test_every_kind_of_shape_blocks():
	var block = BoxMesh.new()
	var shapes = [BoxShape3D.new(), SphereShape3D.new(), CapsuleShape3D.new(), CylinderShape3D.new()]
	for shape in shapes + [block.create_convex_shape(), block.create_trimesh_shape()]:
		var body = add(Props.with_shape(StaticBody3D.new(), shape, Vector3(3.5, 0.9, 0)))
		await check_reach(2.6, shape.get_class())
		body.free()


func test_it_stands_on_a_boundary_and_on_a_height_map():
	var map = HeightMapShape3D.new()
	map.map_data = [1, 1, 1, 1]
	var boundary = WorldBoundaryShape3D.new()
	boundary.plane.d = 1
	for shape in [map, boundary]:
		var body = add(Props.with_shape(StaticBody3D.new(), shape))
		var faller = add(Props.character(Vector3(0, 2, 0)))
		await ticks(45)
		check_near(faller.position.y, 1.0, 0.02, shape.get_class())
		body.free()
		faller.free()


func test_a_turned_boundary_is_a_wall():
	var boundary = add(Props.with_shape(StaticBody3D.new(), WorldBoundaryShape3D.new()))
	boundary.transform = Transform3D(Basis(Vector3.BACK, PI / 2), Vector3(3, 50, 7))
	await check_reach(2.6, "a boundary")


func test_csg_blocks_and_can_be_edited():
	var wall = CSGBox3D.new()
	wall.use_collision = true
	wall.position = Vector3(3.5, 0.5, 0)
	add(wall)
	await check_reach(2.6, "CSG")
	wall.size.x = 3
	await check_reach(1.6, "wider CSG")


func test_a_body_may_move_grow_and_go():
	var wall = add_wall(AnimatableBody3D.new())
	await check_reach(2.6, "a wall")
	wall.position.x += 1
	await check_reach(3.6, "a moved wall")
	wall.get_node("Shape").shape.size.x = 3
	await check_reach(2.6, "a thicker wall")
	wall.get_node("Shape").disabled = true
	await check_reach(6.0, "a disabled wall")
	wall.get_node("Shape").disabled = false
	wall.free()
	await check_reach(6.0, "a freed wall")


func test_a_scaled_body_blocks_at_its_scaled_size():
	add_wall().scale = Vector3(3, 1, 1)
	await check_reach(1.6, "a scaled wall")


func test_only_the_characters_mask_counts():
	var wall = add_wall()
	wall.collision_layer = 2
	await check_reach(6.0, "a wall off the mask")
	wall.collision_mask = 0
	walker.collision_mask = 3
	await check_reach(2.6, "a wall on the mask")


func test_areas_and_other_worlds_do_not_block():
	add_wall(Area3D.new())
	var elsewhere = SubViewport.new()
	elsewhere.own_world_3d = true
	add_wall().reparent(add(elsewhere))
	await check_reach(6.0, "nothing solid")


func test_every_kind_of_body_blocks():
	var crate = RigidBody3D.new()
	crate.mass = 100000
	for body in [crate, CharacterBody3D.new(), AnimatableBody3D.new()]:
		add_wall(body)
		await check_reach(2.6, body.get_class())
		body.free()


func test_each_change_counts_on_the_very_next_tick():
	var changes = {
		"moving": func(wall): wall.position.z = 500,
		"disabling": func(wall): wall.get_node("Shape").disabled = true,
		"stopping": func(wall): wall.process_mode = Node.PROCESS_MODE_DISABLED,
		"shrinking": func(wall): wall.get_node("Shape").shape.size.x = 0.1,
		"swapping": func(wall): wall.get_node("Shape").shape = SphereShape3D.new(),
		"shifting": func(wall): wall.get_node("Shape").position.x = 2,
		"unlayering": func(wall): wall.collision_layer = 0,
		"freeing": func(wall): wall.free(),
	}
	for name in changes:
		var wall = add(Props.box(Vector3(4, 1, 0), Vector3(2, 2, 4)))
		await check_reach(2.6, "a wall")
		changes[name].call(wall)
		await ticks()
		check_near(walker.position.x, 2.8, 0.01, "the reach after " + name)
		if is_instance_valid(wall):
			wall.free()


func test_a_mirrored_height_map_slopes_the_other_way():
	var map = HeightMapShape3D.new()
	map.map_data = [0, 1, 0, 1]
	var body = Props.with_shape(StaticBody3D.new(), map)
	body.transform = Transform3D(Basis.from_scale(Vector3(-10, 2, 10)), Vector3.ZERO)
	add(body)
	var faller = add(Props.character(Vector3(2.5, 3, 0)))
	await ticks(60)
	check_near(faller.position.y, 0.5, 0.02)


## Cells of 2 m, and one item: a slab against the cell's -x side.
func add_grid_map():
	var slab = BoxShape3D.new()
	slab.size = Vector3(0.5, 2, 2)
	var map = GridMap.new()
	map.mesh_library = MeshLibrary.new()
	map.mesh_library.create_item(300)
	map.mesh_library.set_item_shapes(300, [slab, Transform3D(Basis(), Vector3(-0.75, 0, 0))])
	map.position = Vector3(10, 2, 5)
	map.set_cell_item(Vector3i(-4, -1, -3), 300)
	return add(map)


func check_grid_reach(wanted, what):
	await check_reach(wanted, what)
	var hit = Props.ray(stage, walker.position + Vector3.UP, walker.position + Vector3(0.45, 1, 0))
	check_equal(hit.is_empty(), wanted == 6.0, "whether Godot finds nothing there with " + what)


func test_a_grid_map_blocks_where_godot_says_that_it_does():
	var map = add_grid_map()
	await check_grid_reach(1.6, "a cell")
	map.set_cell_item(Vector3i(-4, -1, -3), 300, map.get_orthogonal_index_from_basis(Basis(Vector3.UP, PI)))
	await check_grid_reach(3.1, "a turned cell")
	map.position.x += 1
	await check_grid_reach(4.1, "a moved map")
	map.cell_scale = 1.5
	await check_grid_reach(4.35, "larger tiles")
	map.mesh_library.get_item_shapes(300)[0].size.x = 1.5
	await check_grid_reach(3.6, "a thicker tile")
	map.set_cell_item(Vector3i(-4, -1, -3), GridMap.INVALID_CELL_ITEM)
	map.set_cell_item(Vector3i(-3, -1, -3), 7)
	await check_grid_reach(6.0, "no known tile")


func test_an_unsupported_shape_warns_once_with_its_path():
	await reach()
	var wall = add_wall()
	wall.name = "Stilts"
	Props.with_shape(wall, SeparationRayShape3D.new())
	var logged = await log_watch.provoke_during(ticks.bind(2))
	check(logged.size() == 1 and "/Stilts" in logged[0] and "SeparationRay" in logged[0], str(logged))
	wall.get_node("Shape").shape.size.x = 3
	await check_reach(1.6, "its other shape")


func test_bodies_that_share_a_shape_follow_its_edits_and_outlast_each_other():
	var far = add(Props.box(Vector3(0, 1, 9), Vector3.ONE, StaticBody3D.new()))
	var shape = add_wall().get_child(0).shape
	far.get_child(0).shape = shape
	var first = await reach()
	shape.size.x = 3
	check_near(await reach(), first - 1, 0.01, "the reach after the edit")
	far.free()
	check_near(await reach(), first - 1, 0.01, "the reach once the other has gone")
