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
