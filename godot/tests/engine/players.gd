extends "../support/controls.gd"
## The ready-made players, worked with keys and gamepads.

const Dummy := preload("res://scripts/playground/dummy.gd")
const Presses := preload("../support/presses.gd")
const KEYS := [KEY_W, KEY_D, KEY_SHIFT, KEY_SPACE, KEY_C]


func ready_made(view, settings = {}, model = null):
	var node = made(load("res://addons/loam/players/%s_person_player.tscn" % view).instantiate(), settings)
	if model:
		node.add_child(model)
	afterwards(func(): KEYS.map(Presses.key.bind(false)))
	return add(node)


func hold(keys, seconds):
	for key in KEYS:
		Presses.key(key, key in keys)
	await wait(seconds)


## A figure whose animations are named as an artist's might be, and do not loop.
func model_with(names):
	var figure = Dummy.new()
	var library = figure.animator.get_animation_library("")
	for clip in names:
		library.add_animation(clip, made(library.get_animation("walk").duplicate(), {"loop_mode": 0}))
	for clip in ["idle", "walk", "wave"]:
		library.remove_animation(clip)
	figure.animation = names[0]
	return figure


func test_the_first_person_player_walks_runs_hops_and_crouches_where_it_looks():
	add(Props.ground())
	var body = ready_made("first", {"rotation": Vector3(0, -PI / 2, 0)})
	await hold([KEY_W], 0.5)
	check_near(body.velocity, Vector3(4.5, 0, 0), 0.01)
	await hold([KEY_W, KEY_SHIFT], 0.5)
	check_near(body.velocity, Vector3(7.5, 0, 0), 0.01)
	await hold([KEY_SPACE], 0.05)
	await hold([], 0.02)
	check(await peak(body, 1) < 0.7, "a tap is a full jump")
	await hold([KEY_SPACE], 0.02)
	check_near(await peak(body, 1), 1.2, 0.02, "a full jump")
	await hold([KEY_C], 0.5)
	check_near(body.camera.global_position - body.position, Vector3.UP * 0.93, 0.01, "its crouching eye")


func test_the_third_person_camera_stays_in_front_of_a_wall_and_the_body_faces_its_way():
	add(Props.ground())
	add(Props.box(Vector3(0, 5, 2.5), Vector3(40, 10, 1)))
	var body = ready_made("third")
	await hold([KEY_D], 1)
	check_near(body.camera.global_position.z, 1.75, 0.03, "the camera")
	check_near(-body.basis.z, Vector3.RIGHT, 0.01)
	await hold([KEY_W, KEY_SHIFT], 2)
	check_near(body.camera.position.z, 4.5, 0.01, "the arm, in the open")


func test_a_models_animations_follow_the_movement():
	add(Props.box(Vector3(0, -0.5, 0), Vector3(20, 1, 20)))
	add(Props.box(Vector3(0, -10, -30), Vector3(40, 20, 40), LoamWater3D.new()))
	var names = [
		"Sword_Idle", "Idle", "Walking_Backwards", "Walking", "Dash", "Jump_Up", "Swim_Fwd", "Attack"
	]
	var figure = model_with(names)
	var chosen: Dictionary[StringName, StringName] = {&"run": &"Dash"}
	var body = ready_made("third", {"animations": chosen}, figure)
	check_equal([body.model, body.get_node("Placeholder").visible], [figure, false])
	check_near(figure.global_basis.z, Vector3.FORWARD, 0.001, "the way that it faces")
	for case in [
		[[], 0.3, "Idle"],
		[[KEY_W], 1.5, "Walking"],
		[[KEY_SPACE], 0.2, "Jump_Up"],
		[[KEY_W, KEY_SHIFT], 1, "Dash"]
	]:
		await hold(case[0], case[1])
		check_equal(figure.animator.current_animation, case[2])
	await hold([KEY_W], 4)
	figure.animator.play("Attack")
	await wait(0.5)
	check_equal(figure.animator.current_animation, "Attack")
	await wait(0.7)
	check_equal(figure.animator.current_animation, "Swim_Fwd")


func test_a_wrong_animation_name_is_reported():
	var chosen: Dictionary[StringName, StringName] = {&"walk": &"Stroll"}
	check_logs(
		"no animation named 'Stroll'", ready_made.bind("third", {"animations": chosen}, model_with(["Idle"]))
	)


func test_two_players_each_have_their_own_device():
	add(Props.ground())
	var bodies = [
		ready_made("first", {"devices": 1}), ready_made("third", {"devices": 3, "position": Vector3(9, 0, 0)})
	]
	var tilt = func(axis, value):
		Input.parse_input_event(
			made(InputEventJoypadMotion.new(), {"device": 1, "axis": axis, "axis_value": value})
		)
	tilt.call(JOY_AXIS_LEFT_X, 1.0)
	await hold([KEY_W], 0.5)
	check_near(bodies[0].velocity, Vector3(0, 0, -4.5), 0.01)
	check_near(bodies[1].velocity, Vector3(2.5, 0, 0), 0.01)
	tilt.call(JOY_AXIS_LEFT_X, 0.0)
	tilt.call(JOY_AXIS_RIGHT_X, 1.0)
	await wait(0.5)
	tilt.call(JOY_AXIS_RIGHT_X, 0.0)
	check_near(Vector2(bodies[0].head.rotation.y, bodies[1].head.rotation.y), Vector2(0, -1.5), 0.06)


func test_the_first_person_view_turns_with_its_body():
	add(Props.ground())
	var body = ready_made("first")
	await wait(0.1)
	body.rotation.y = 1.5
	await wait(0.1)
	check_near(Vector2(body.rotation.y, body.camera.global_rotation.y), Vector2(1.5, 1.5), 0.001)
