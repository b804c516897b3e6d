extends "../support/controls.gd"
## What a profile adds to a character that goes by its desired velocity.


## The seconds that a jump made now takes.
func air_time(body):
	body.jump()
	await wait(0.1)
	var aloft = [0.1]
	await each_tick(2, func(): aloft[0] += float(not body.is_grounded()) / rate)
	return aloft[0]


func _gravity():
	var body = await standing({"gravity_scale": 4.0})
	check_near(await air_time(body), 2 * sqrt(2 / 39.2), 1.5 / rate, "a jump under four times the gravity")
	body.jump()
	check_near(await peak(body, 1), 1.0, 0.02, "its height")
	made(body.motion_profile, {"gravity_scale": 1.0, "fall_gravity_scale": 4.0})
	check_near(await air_time(body), 1.5 * sqrt(2 / 9.8), 1.5 / rate, "a jump with a heavy fall")


func test_gravity_scales_change_a_jumps_time_and_not_its_height():
	await at_each_rate(_gravity)


func _accelerate():
	var body = await standing({"ground_acceleration": 10.0, "air_acceleration": 2.0})
	body.desired_velocity = Vector3(5, 0, 0)
	await wait(1)
	check_near(body.position.x, 3.75, 0.02, "its run-up")
	body.desired_velocity = Vector3.ZERO
	body.jump()
	await wait(0.5)
	check_near(body.velocity.x, 4.0, 0.05, "its speed in the air")
	await wait(1)
	check_equal(body.velocity, Vector3.ZERO)


func test_it_accelerates_at_one_rate_on_the_ground_and_another_in_the_air():
	await at_each_rate(_accelerate)


func _coyote():
	for case in [[0.0, 0.1, false], [0.2, 0.1, true], [0.2, 0.3, false]]:
		add(Props.box(Vector3(0, -0.5, 0), Vector3(2, 1, 2)))
		add(Props.box(Vector3(0, -50, 0), Vector3(99, 1, 99)))
		var body = hero({"coyote_time": case[0]})
		await wait(0.1)
		body.desired_velocity = Vector3(5, 0, 0)
		await body.floor_exited
		await wait(case[1])
		body.jump()
		await wait(0.1)
		check_equal(body.velocity.y > 0, case[2], "jumping %s s late with %s s of grace" % [case[1], case[0]])
		body.jump()
		await wait(0.1)
		check(body.velocity.y < 3, "it jumped twice")
		clear()


func test_it_may_jump_once_just_after_an_edge():
	await at_each_rate(_coyote)


func _buffer():
	for case in [[0.0, 0.8, false], [0.2, 0.8, true], [0.2, 0.5, false]]:
		var body = await standing({"jump_buffer_time": case[0]})
		body.jump()
		await wait(case[1])
		body.jump()
		await wait(1.3 - case[1])
		check_equal(body.position.y > 0.5, case[2], "a press at %s s, kept for %s s" % [case[1], case[0]])
		clear()


func test_a_jump_pressed_just_before_landing_is_made():
	await at_each_rate(_buffer)


func _short_hop():
	var body = await standing()
	body.jump()
	body.shorten_jump()
	check_near(await peak(body, 1), 0.25, 0.02, "a tap")
	body.shorten_jump()
	body.jump()
	await wait(0.1)
	var before = body.position.y
	body.shorten_jump()
	check_near(await peak(body, 1), before + (1 - before) / 4, 0.02, "a jump that is let go")
	body.knock_back(Vector3.UP * sqrt(19.6))
	await wait(0.1)
	body.shorten_jump()
	check_near(await peak(body, 1), 1.0, 0.02, "a knock")


func test_a_shortened_jump_is_lower_and_a_knock_is_not():
	await at_each_rate(_short_hop)


func _double_jump():
	var body = await standing({"air_jumps": 1})
	for turn in 2:
		var peaks = []
		for press in 3:
			body.jump()
			peaks.append(await peak(body, 0.5))
		check_near(peaks.max(), 2.0, 0.04, "the height of three presses")
		await wait(1)


func test_it_jumps_in_the_air_as_often_as_it_may_until_it_lands():
	await at_each_rate(_double_jump)


func _crouch():
	for shape in [CapsuleShape3D.new(), CylinderShape3D.new(), BoxShape3D.new()]:
		var body = await standing()
		for pair in [["size", Vector3(0.8, 1.8, 0.8)], ["radius", 0.4], ["height", 1.8]]:
			shape.set(pair[0], pair[1])
		body.get_node("Shape").shape = shape
		add(Props.box(Vector3(3, 1.7, 0), Vector3(2, 1, 9)))
		body.desired_velocity = Vector3(4, 0, 0)
		await wait(1)
		check_near(body.position.x, 1.6, 0.02, "its place, standing")
		body.desired_crouch = true
		await wait(0.7)
		check_near(body.position.x, 3.0, 0.03, "its place, crouching")
		made(body, {"desired_crouch": false, "desired_velocity": Vector3.ZERO})
		await wait(0.3)
		check_near(body.get_crouch_depth(), 0.72, 0.001, "its depth under the beam")
		check_near(
			Props.ray(body, Vector3(3, 1.19, 0), Vector3(3, 0, 0)).position.y, 1.08, 0.01, "its top for Godot"
		)
		body.desired_velocity = Vector3(4, 0, 0)
		await wait(1)
		body.desired_velocity = Vector3.ZERO
		await wait(0.2)
		check_equal(body.get_crouch_depth(), 0.0)
		check_near(
			Props.ray(body, body.position + Vector3.UP * 3, body.position).position.y, 1.8, 0.01, "its top"
		)
		clear()


func test_it_crouches_under_a_beam_and_stands_up_only_beyond_it():
	await at_each_rate(_crouch)


## Its skeleton goes 2 m along its own z in each second, and turns by `turn`.
func animate(body, turn, mode):
	var skeleton = add(made(Skeleton3D.new(), {"name": "Bones", "rotation": Vector3(0, PI / 2, 0)}), body)
	skeleton.add_bone("Root")
	var clip = made(Animation.new(), {"loop_mode": Animation.LOOP_LINEAR})
	for type in [Animation.TYPE_POSITION_3D, Animation.TYPE_ROTATION_3D]:
		clip.track_set_path(clip.add_track(type), "Bones:Root")
	for time in [0.0, 1.0]:
		clip.position_track_insert_key(0, time, Vector3(0, 0, 2 * time if turn == 0 else 0.0))
		clip.rotation_track_insert_key(1, time, Quaternion(Vector3.UP, turn * time))
	var library = AnimationLibrary.new()
	library.add_animation("go", clip)
	var mixer = add(
		made(AnimationPlayer.new(), {"root_motion_track": "Bones:Root", "callback_mode_process": mode}), body
	)
	mixer.add_animation_library("", library)
	mixer.play("go")
	body.root_motion_mixer = mixer


func _root_motion():
	for mode in [
		AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_IDLE,
		AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_PHYSICS
	]:
		var body = await standing()
		var turner = hero({}, Vector3(0, 0, 5))
		animate(body, 0.0, mode)
		animate(turner, 1.0, mode)
		await wait(0.3)
		var start = [body.position, turner.rotation.y]
		var speeds = []
		await each_tick(2, func(): speeds.append(body.velocity.x))
		check_near(body.position - start[0], Vector3(4, 0, 0), 0.03)
		check(
			speeds.max() - speeds.min() < 0.05, "its speed goes from %s to %s" % [speeds.min(), speeds.max()]
		)
		check_near(turner.rotation.y - start[1], 2.0, 0.03, "the turn")
		body.root_motion_mixer.free()
		await wait(0.2)
		check_equal([body.velocity, body.root_motion_mixer], [Vector3.ZERO, null])
		clear()


func test_root_motion_moves_and_turns_it_evenly():
	await at_each_rate(_root_motion)


func _smooth():
	add(Props.ground())
	stairs(4, 0.25)
	var body = hero({"step_smoothing_time": 0.15})
	body.get_node("Shape").shape = made(CylinderShape3D.new(), {"radius": 0.4, "height": 1.8})
	await wait(0.2)
	body.desired_velocity = Vector3(1.5, 0, 0)
	var heights = []
	await each_tick(
		3, func(): heights.append(Vector2(body.position.y, body.position.y + body.get_step_offset()))
	)
	var fastest = Vector2.ZERO
	for index in heights.size() - 1:
		fastest = fastest.max((heights[index + 1] - heights[index]).abs() * rate)
	check(fastest.x > 6 and fastest.y < 2.5, "the body and the camera rise at up to %s m/s" % fastest)
	check_near(heights[-1], Vector2.ONE, 0.01)
	clear()
	add(Props.ground())
	ramp(30)
	body = hero()
	body.desired_velocity = Vector3(3, 0, 0)
	await wait(2)
	check_near(body.get_step_offset(), 0.0, 0.002, "the offset on a ramp")


func test_the_step_offset_smooths_stairs_and_leaves_ramps_alone():
	await at_each_rate(_smooth)


func _signals():
	var body = await standing()
	var floor_body = stage.get_child(0)
	var heard = [listed(body.floor_exited), listed(body.floor_entered), listed(body.ceiling_hit)]
	body.jump()
	await wait(1.2)
	check_equal(heard.map(func(it): return it.size()), [1, 1, 0])
	check_near(heard[1][0], sqrt(19.6), 0.02, "its landing speed")
	var roof = add(Props.box(Vector3(0, 2.8, 0), Vector3(9, 1, 9)))
	var wall = add(Props.box(Vector3(1.5, 0.3, 0), Vector3(1, 0.6, 9)))
	body.ceiling_hit.connect(func(): heard.append(body.get_contacts()[0]))
	body.jump()
	await wait(1)
	check_equal([heard[2].size(), heard[3].collider, heard[3].normal], [1, roof, Vector3.DOWN])
	check_near(heard[3].position, Vector3(0, 2.3, 0), 0.01)
	body.desired_velocity = Vector3(2, 0, 0)
	await wait(1)
	var contacts = body.get_contacts()
	check_equal(
		contacts.map(func(it): return [it.collider, it.normal]),
		[[wall, Vector3.LEFT], [floor_body, Vector3.UP]]
	)
	check(
		is_equal_approx(contacts[0].position.x, 1.0) and contacts[0].position.y < 0.61, "it is off the wall"
	)
	check_near(contacts[1].position, Vector3(0.6, 0, 0), 0.01)
	check_equal([body.is_on_floor(), body.is_on_wall(), body.is_on_floor_only()], [true, true, false])


func test_signals_and_contacts_say_what_it_touched():
	await at_each_rate(_signals)


## What follows a save is what follows its load, into a new node.
func check_saved(profile, what, prepare, follow = func(_body): pass):
	var ends = []
	var body = keep(hero(profile), "%s at %d" % [what, rate])
	await wait(0.2)
	await prepare.call(body)
	save()
	for turn in 2:
		follow.call(body)
		await wait(0.4)
		ends.append([body.position, body.get_movement_mode(), body.get_crouch_depth(), body.desired_crouch])
		body.teleport(Vector3(-9, 0, 0))
		made(body, {"desired_crouch": false, "desired_velocity": Vector3.ZERO})
		await wait(1)
		restore()
	check_near(ends[1][0], ends[0][0], 0.01, what)
	check_equal(ends[1].slice(1), ends[0].slice(1), what)
	body.free()


func _save():
	ladder()
	var run = func(body, seconds):
		body.desired_velocity = Vector3(4, 0, 0)
		await wait(seconds)
	await check_saved({"ground_acceleration": 2.0}, "speeding up", run.bind(0.5))
	await check_saved({}, "climbing", run.bind(1))
	var crouch = func(body):
		body.desired_crouch = true
		await wait(0.1)
	await check_saved({}, "crouching", crouch)
	var jump_twice = func(body):
		for press in 2:
			body.jump()
			await wait(0.2)
	await check_saved({"air_jumps": 1}, "out of air jumps", jump_twice, func(body): body.jump())
	await check_saved(
		{"air_jumps": 1}, "in a jump that may be cut", jump_twice, func(body): body.shorten_jump()
	)
	clear()
	pool()
	await check_saved({"can_swim": true}, "swimming", func(_body): await wait(3))


func test_a_save_keeps_what_it_is_in_the_middle_of():
	await at_each_rate(_save)
