extends "../support/trackers.gd"
## The teleport arc and the fade, as they are drawn.

const Studio := preload("../support/studio.gd")


func is_blue(colour):
	return colour.b > 0.6 and colour.r < 0.5


## Above a black floor, which the red of an invalid arc shows on.
func studio_with_arc():
	var studio = add(Studio.new(Vector2i(256, 256)))
	studio.camera.environment.background_color = Color.BLACK
	add(Props.ground(), studio)
	var arc = add(LoamTeleportArc3D.new(), studio)
	arc.position = Vector3(0, 1.3, 0)
	arc.aiming = true
	await ticks(2)
	return [studio, arc]


## Whether something bright is drawn at each of these places.
func lit(studio, places):
	await ticks(2)
	var picture = await studio.picture()
	var is_lit = func(place):
		var colour = picture.get_pixelv(studio.camera.unproject_position(place))
		return maxf(colour.r, colour.b) > 0.7
	return places.map(is_lit)


func test_each_dot_faces_the_camera_and_none_is_left_when_the_aim_ends():
	var both = await studio_with_arc()
	var studio = both[0]
	var dots = Array(both[1]._points).slice(12, 20)
	for side in [Vector3(1.5, 0, 0), Vector3(-1, 1.2, 0)]:
		studio.camera.look_at_from_position(dots[4] + side, dots[4])
		check_equal(await lit(studio, dots), dots.map(func(_dot): return true))
		check_equal(await lit(studio, [(dots[3] + dots[4]) / 2]), [false], "between two dots")
	check(Studio.share(await studio.picture(), is_blue) > 0.002, "it is not blue")
	both[1].aiming = false
	check_equal(Studio.mean(await studio.picture()), Color.BLACK)


func test_valid_and_invalid_differ_in_shape_as_well_as_colour():
	var both = await studio_with_arc()
	var studio = both[0]
	var arc = both[1]
	var target = arc.get_target()
	var dot = arc._points[10]
	arc.facing = Vector3.LEFT
	for is_valid in [true, false]:
		arc.landing_mask = int(is_valid)
		studio.camera.look_at_from_position(target + Vector3.UP * 1.2, target, Vector3.FORWARD)
		var marker = [Vector3(0.36, 0, 0), Vector3(-0.48, 0, 0), Vector3(0.48, 0, 0), Vector3(0.15, 0, -0.15)]
		check_equal(
			await lit(studio, marker.map(func(it): return target + it + Vector3.UP * 0.03)),
			[is_valid, is_valid, false, not is_valid],
			"the ring, the arrow, behind that and the cross"
		)
		check_equal(Studio.share(await studio.picture(), is_blue) > 0, is_valid, "whether it is blue")
		studio.camera.look_at_from_position(dot + Vector3.RIGHT * 0.15, dot)
		var corners = [Vector3(0, 0.011, 0), Vector3(0, 0.013, 0.013)].map(func(it): return dot + it)
		check_equal(await lit(studio, corners), [is_valid, not is_valid], "a dot's top and its corner")


func test_the_fade_blacks_out_the_whole_view():
	var studio = add(Studio.new())
	wear()
	var rig = add(RIG.instantiate(), studio)
	rig.head.environment = studio.camera.environment
	rig.head.make_current()
	check(Studio.share(await studio.picture(), Studio.is_background) > 0.8, "the view is not clear")
	rig.fade_to(Vector3.ZERO)
	await rig.teleported
	rig.fade_seconds = 1000
	check_equal(Studio.share(await studio.picture(), func(it): return it.r > 0.02), 0.0)
