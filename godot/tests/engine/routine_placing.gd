extends "../support/village.gd"
## Where a routine puts a body that has not walked to its point.

const Bridge := preload("res://scripts/bridge.gd")


func test_a_late_joiner_over_a_river_is_put_on_the_bridge():
	add(Props.terrain())
	add(Props.box(Vector3(0, 4.9, -68), Vector3(3, 0.2, 20)))
	set_time(8, 10)
	var routine = farmer(
		Props.character(Vector3(0, 0, -40)), [stop(8, Vector3(0, 0, -56)), stop(17, Vector3.ZERO)]
	)
	await ticks(10)
	check_near(routine.get_parent().position.y, 5.0, 0.05)


## The demo's bridge, which runs well up each bank, and somebody who crosses it from 8:00 to 8:20.
func bridge_crosser():
	var terrain = add(Props.terrain())
	add(made(Bridge.new(), {"position": Vector3(-2, 1.1, -68)}))
	var home = Vector3(-2, terrain.height_at(-2, -40), -40)
	return farmer(Props.character(home), [stop(8, Vector3(0, 0, -56)), stop(17, Vector3.ZERO)])


func test_a_late_joiner_is_put_at_its_point_all_along_a_bridge():
	var routine = bridge_crosser()
	var body = routine.get_parent()
	await ticks(2)
	for step in 60:
		set_time(8, step / 3.0)
		await ticks(4)
		var ray = PhysicsRayQueryParameters3D.create(
			body.position + Vector3.UP * 9, body.position + Vector3.DOWN
		)
		ray.exclude = [body.get_rid()]
		var top = Props.space_of(body).intersect_ray(ray).get("position", Vector3.INF)
		check_near(body.position.y, top.y, 0.1, "its height at z = %s" % body.position.z)
		check(lag_of(routine) < 0.3, "it is %s m from %s" % [lag_of(routine), routine.get_point()])


func test_a_late_joiner_takes_a_house_for_a_wall_but_not_the_bridge_before_it():
	var routine = bridge_crosser()
	add(Props.box(Vector3(-2, 2, -92), Vector3(6, 8, 3)))
	await ticks(2)
	set_time(8, 17)
	await ticks(4)
	check(lag_of(routine) < 0.3, "between the two, it is at %s" % routine.get_parent().position)
	set_time(8, 18.6)
	await ticks(4)
	var place = routine.get_parent().position
	check(absf(place.z + 92) > 1.5 and place.y < 5, "with its point in the house, it is at %s" % place)


func test_a_late_joiner_finds_a_bridge_that_is_solid_only_from_the_second_tick():
	add(Props.terrain())
	set_time(8, 10)
	var routine = farmer(
		Props.character(Vector3(0, 0, -40)), [stop(8, Vector3(0, 0, -56)), stop(17, Vector3.ZERO)]
	)
	await ticks(1)
	check(routine.get_parent().position.y < 2, "it is over the river with no bridge")
	add(Props.box(Vector3(0, 4.9, -68), Vector3(3, 0.2, 20)))
	await ticks(10)
	check_near(routine.get_parent().position.y, 5.0, 0.05)


func test_a_late_joiner_is_never_put_inside_a_house():
	set_time(8, 5)
	var routine = walker()
	var house = {"size": Vector3(8, 6, 8), "position": Vector3(15, 3, 0), "use_collision": true}
	add(made(CSGBox3D.new(), house))
	await ticks(3)
	check_near(routine.get_parent().position.x, 9.5, 1.0)
	await ticks(630)
	check_near(routine.get_parent().position, FIELD, 0.1)
	set_time(17, 4)
	await ticks(3)
	check_near(routine.get_parent().position.x, 20.5, 1.0)
