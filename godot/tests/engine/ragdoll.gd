extends "../support/dynamics.gd"

const LIMBS := 13


func test_it_builds_a_body_for_each_bone_and_stands_in_its_pose():
	add(Props.ground())
	var doll = ragdoll()
	await each_tick(3)
	check_equal(limbs_of(doll).size(), LIMBS, "the count of limbs")
	check(stage.find_children("*", "PhysicalBone3D", true, false).is_empty(), "it uses physical bones")
	check(straying(doll) < 0.03, "a limb is %s m off" % straying(doll))
	check_equal(
		Props.ray(doll, Vector3(0, 1.65, -2), Vector3(0, 1.65, 0)).get("collider"), doll.get_limb("Head")
	)
	check_equal(doll.get_limb(), doll.get_limb("Hips"), "the topmost limb")


func test_it_follows_an_animation_at_every_rate():
	for rate in RATES:
		await use_rate(rate)
		add(Props.ground())
		var dolls = [ragdoll(Vector3.ZERO, {}, "wave"), ragdoll(Vector3(3, 0, 0), {}, "walk")]
		await each_tick(2)
		var gaps = []
		var hands = []
		var watch = func():
			gaps.append(dolls.map(straying).max())
			hands.append(dolls[0].get_limb("ForearmR").to_global(Vector3.DOWN * 0.3))
		await each_tick(2, watch)
		check(gaps.max() < 0.15, "at %d Hz a limb was %s m off" % [rate, gaps.max()])
		check(hands.min().y > 1.6 and hands.max().x - hands.min().x > 0.25, "the hand does not wave")
		clear()


func test_a_limb_is_pulled_by_stiffness_and_damping():
	var skeleton = Skeleton3D.new()
	skeleton.add_bone("Lump")
	var socket = add(made(BoneAttachment3D.new(), {"bone_name": "Lump"}), skeleton)
	add(made(MeshInstance3D.new(), {"mesh": BoxMesh.new()}), socket)
	var doll = add(made(LoamRagdoll3D.new(), {"stiffness": 200, "damping": 0}), add(skeleton))
	var limb = made(
		doll.get_limb(),
		{"gravity_scale": 0.0, "linear_damp_mode": 1, "angular_damp_mode": 1, "angular_damp": 0.0}
	)
	await ticks(2)
	for damping in [0.0, 30.0]:
		doll.damping = damping
		await tree.physics_frame
		limb.transform = Transform3D(Basis(Vector3.RIGHT, 0.2), Vector3(0.2, 0, 0))
		made(limb, {"linear_velocity": Vector3(0.5, 0, 0), "angular_velocity": Vector3(0.5, 0, 0)})
		await tree.physics_frame
		# The displacement is that at the end of the tick.
		var speed = 0.5 + (200 * -(0.2 + 0.5 / 60) - damping * 0.5) / 5 / 60
		check_near(limb.linear_velocity.x, speed, 0.002, "the speed")
		check_near(limb.angular_velocity.x, speed, 0.002, "the spin")


func test_no_setting_explodes_at_any_rate():
	for rate in RATES:
		await use_rate(rate)
		add(Props.ground())
		var dolls = []
		for mass in [0.1, 5, 100]:
			for stiffness in [0, 30, 2000, 100000]:
				for damping in [0, 120, 10000]:
					var settings = {"limb_mass": mass, "stiffness": stiffness, "damping": damping}
					dolls.append(ragdoll(Vector3(dolls.size() * 5 - 90, 0, 0), settings, "walk"))
		await each_tick(0.5)
		for doll in dolls:
			doll.get_limb("Chest").apply_impulse(Vector3(0, 2, 8) * doll.limb_mass, Vector3(0.1, 0, 0))
		await each_tick(1.5)
		var limbs = dolls.map(limbs_of)
		var speeds = dolls.map(func(_doll): return 0.0)
		var watch = func():
			for index in dolls.size():
				for limb in limbs[index]:
					speeds[index] = maxf(speeds[index], limb.linear_velocity.length())
		await each_tick(1.5, watch)
		for index in dolls.size():
			var doll = dolls[index]
			var what = "%s at %d Hz" % [[doll.limb_mass, doll.stiffness, doll.damping], rate]
			var knee = doll.get_limb("ThighL").position.distance_to(doll.get_limb("ShinL").position)
			check(speeds[index] < 8 and straying(doll) < 3, "%s goes at %s m/s" % [what, speeds[index]])
			check_near(knee, 0.38, 0.05, "the thigh's length with " + what)
		clear()


func test_it_blends_to_limp_and_back_and_the_skeleton_shows_it():
	add(Props.ground())
	var doll = ragdoll()
	var hat = add(made(BoneAttachment3D.new(), {"bone_name": "Head"}), doll.get_skeleton())
	await each_tick(1)
	doll.go_limp(1.0)
	await each_tick(0.5)
	check_near(doll.strength, 0.5, 0.03, "the strength half way")
	check(hat.global_position.y > 1.4, "it fell at once")
	await each_tick(4)
	check(hat.global_position.y < 0.6, "the limp head is at %s" % hat.global_position)
	check_near(hat.global_position, doll.get_limb("Head").global_position, 0.01, "the shown head")
	doll.recover(1.0)
	var speeds = []
	await each_tick(3, func(): speeds.append(doll.get_limb().linear_velocity.length()))
	check(speeds.max() < 4, "it sprang up at %s m/s" % speeds.max())
	check(straying(doll) < 0.04 and doll.strength == 1.0, "it is %s m from its pose" % straying(doll))


func test_it_gives_to_a_shove_and_recovers():
	for rate in RATES:
		await use_rate(rate)
		add(Props.ground())
		var doll = ragdoll()
		await each_tick(1)
		doll.get_limb("Chest").apply_central_impulse(Vector3(0, 0, 200))
		var gaps = []
		await each_tick(2, func(): gaps.append(straying(doll)))
		check(
			gaps.max() > 0.05 and gaps[-1] < 0.04,
			"at %d Hz it gave %s, and ends %s off" % [rate, gaps.max(), gaps[-1]]
		)
		clear()


func test_its_weight_presses_a_sprung_platform_down():
	for mass in [5.0, 10.0]:
		var platform = crate(Vector3(0, -0.1, 0), 40, Vector3(2, 0.2, 2))
		made(platform, {"gravity_scale": 0.0, "lock_rotation": true, "can_sleep": false})
		var spring = func():
			var pull = (Vector3(0, -0.1, 0) - platform.position) * 8000 - platform.linear_velocity * 600
			platform.apply_central_force(pull)
		var doll = ragdoll(Vector3.ZERO, {"limb_mass": mass})
		await each_tick(4, spring)
		var dip = LIMBS * mass * GRAVITY / 8000
		check_near(-0.1 - platform.position.y, dip, 0.05 * dip, "the dip under limbs of %s kg" % mass)
		check_near(doll.get_limb("Head").position.y, 1.62 - dip, 0.05, "the head's height")
		clear()


func test_it_keeps_up_with_a_character_that_walks_jumps_and_teleports():
	add(Props.ground())
	var walker = add(Props.character())
	var doll = ragdoll(Vector3.ZERO, {}, "walk", walker)
	await each_tick(0.5)
	walker.desired_velocity.z = -4
	var gaps = []
	await each_tick(2, func(): gaps.append(straying(doll)))
	check_near(walker.position, Vector3(0, 0, -8), 0.4, "the walker's place")
	walker.jump()
	await each_tick(2, func(): gaps.append(straying(doll)))
	check(gaps.max() < 0.45, "a limb was %s m off" % gaps.max())
	walker.teleport(Vector3(50, 0, 0))
	await ticks(4)
	check(straying(doll) < 0.3, "it was left %s m behind" % straying(doll))


func test_a_limp_one_floats_and_hangs_from_a_rope():
	pool()
	var swimmer = ragdoll(Vector3(0, 0.5, 0), {"strength": 0.0, "limb_mass": 2.0})
	var hanged = ragdoll(Vector3(8, 3, 0), {"strength": 0.0})
	var line = rope(Vector3(8, 6, 0))
	line.tie(hanged.get_limb("ForearmL"), Vector3(7.71, 3.9, 0))
	await each_tick(10)
	check_near(swimmer.get_limb("Chest").position.y, 0.0, 0.25, "the chest's height in water")
	check_near(line.get_tension(), (LIMBS * 5 + 0.5) * GRAVITY, 60, "the tension")


func test_it_gives_the_skeleton_back_when_it_is_not_active():
	add(Props.ground())
	var doll = ragdoll(Vector3.ZERO, {"strength": 0.0})
	var hat = add(made(BoneAttachment3D.new(), {"bone_name": "Head"}), doll.get_skeleton())
	await each_tick(2)
	doll.active = false
	await ticks(3)
	check(limbs_of(doll).is_empty() and doll.get_limb() == null, "it still has limbs")
	check_near(hat.global_position.y, 1.62, 0.01, "the animated head's height")
	doll.active = true
	await each_tick(3)
	check(hat.global_position.y < 0.6, "it does not fall again")


func test_it_survives_a_move_to_another_parent_and_the_loss_of_a_limb():
	add(Props.ground())
	var walker = add(Props.character())
	var doll = ragdoll(Vector3.ZERO, {}, "idle", walker)
	await each_tick(0.5)
	doll.get_skeleton().reparent(stage)
	check_equal(walker.get_collision_exceptions(), [], "the old carrier's exceptions")
	walker.free()
	await each_tick(1)
	check(straying(doll) < 0.04, "it is %s m off after the move" % straying(doll))
	doll.get_limb("Chest").free()
	await each_tick(1)
	check(limbs_of(doll).size() == LIMBS and straying(doll) < 0.04, "it was not made whole")


func test_a_bare_or_scaled_skeleton_gets_limbs_that_fit():
	add(Props.ground())
	var giant = ragdoll(Vector3(5, 0, 0))
	giant.get_skeleton().scale = Vector3.ONE * 2
	var bare = ragdoll()
	bare.get_skeleton().find_children("*", "MeshInstance3D", false, false)[0].free()
	await each_tick(2)
	check_near(giant.get_limb("Head").position.y, 3.24, 0.08, "the giant's head's height")
	check(limbs_of(bare).size() >= 9 and straying(bare) < 0.1, "bare bones are %s m off" % straying(bare))


func test_a_shot_at_a_limb_hurts_its_owner():
	add(Props.ground())
	var owner = player(Vector3.ZERO)
	ragdoll(Vector3.ZERO, {}, "idle", owner)
	await ticks(5)
	add(LoamProjectiles3D.new()).fire(Vector3(0, 1.3, -5), Vector3(0, 0, 50), 20, 7)
	await each_tick(0.3)
	check_equal(owner.taken, [7.0], "the damage")


func test_bad_values_are_refused():
	var doll = ragdoll()
	for property in ["limb_mass", "stiffness", "damping", "strength"]:
		var before = doll.get(property)
		for bad in [-1.0, NAN, 1e9]:
			check_logs(property, func(): doll.set(property, bad))
		check_equal(doll.get(property), before, property)
	check_logs("no bone named 'Tail'", func(): doll.get_limb("Tail"))
	check_logs("go_limp", func(): doll.go_limp(-1))
	check_logs("recover", func(): doll.recover(NAN))


func test_its_limbs_neither_stop_a_thrown_carrier_nor_foul_that_ones_rope():
	add(Props.ground())
	var walker = add(Props.character(Vector3.UP * 3))
	await ticks(3)
	walker.knock_back(Vector3(6, 0, 0))
	ragdoll(Vector3.ZERO, {}, "idle", walker)
	var line = rope(Vector3.UP * 1.4, {"length": 1.2}, walker)
	await ticks(10)
	check_near(walker.velocity.x, 6.0, 0.2, "its speed")
	await each_tick(2)
	line.length = 0.6
	await each_tick(6)
	check_near(line.get_points()[-1], walker.position + Vector3.UP * 0.8, 0.03, "the rope's end")


## How far a limb has turned about its own x from its parent, and about the other two axes.
func bend(doll, upper, lower):
	var turn = Quaternion(doll.get_limb(upper).basis.inverse() * doll.get_limb(lower).basis).get_euler(
		EULER_ORDER_XYZ
	)
	return Vector2(turn.x, Vector2(turn.y, turn.z).length())


func test_knees_and_elbows_are_hinges_that_bend_one_way():
	var doll = ragdoll(Vector3.UP * 50, {"strength": 0.0})
	await ticks(2)
	# A knee bends backwards, which is about -x for a figure that faces -z.
	for case in [["ThighL", "ShinL", -1], ["ArmR", "ForearmR", 1]]:
		for push in [Vector3(case[2], 0, 0), Vector3(-case[2], 0, 0), Vector3.BACK]:
			var twist = func():
				var torque = doll.get_limb(case[0]).basis * push * 4
				doll.get_limb(case[1]).apply_torque(torque)
				doll.get_limb(case[0]).apply_torque(-torque)
			await each_tick(1.5, twist)
			var turn = bend(doll, case[0], case[1])
			if push.x == case[2]:
				check(turn.x * case[2] > 1.2, "%s bends by only %s" % [case[1], turn.x])
			elif push.x != 0:
				check(absf(turn.x) < 0.35, "%s bends the wrong way by %s" % [case[1], turn.x])
			else:
				check(turn.y < 0.4, "%s bends sideways by %s" % [case[1], turn.y])


func test_feet_under_control_bones_stay_on_their_legs():
	add(Props.ground())
	var figure = made(Dummy.new(), {"position": Vector3.UP * 2})
	for side in ["L", "R"]:
		var foot = figure.find_bone("Foot" + side)
		var control = figure.add_bone("FootIK" + side)
		figure.set_bone_rest(control, figure.get_bone_global_rest(foot))
		figure.set_bone_parent(foot, control)
		figure.set_bone_rest(foot, Transform3D())
	figure.reset_bone_poses()
	var doll = add(made(LoamRagdoll3D.new(), {"strength": 0.0}), figure)
	add(figure)
	await ticks(2)
	check_equal(limbs_of(doll).size(), LIMBS, "the count of limbs")
	doll.get_limb("Chest").apply_central_impulse(Vector3(300, 0, 0))
	await each_tick(3)
	for side in ["L", "R"]:
		var gap = doll.get_limb("Foot" + side).position.distance_to(doll.get_limb("Shin" + side).position)
		check_near(gap, 0.43, 0.03, "the length of the leg")


func test_it_gets_up_where_it_fell_with_its_character():
	add(Props.ground())
	add(Props.box(Vector3(0, 0.5, 0), Vector3.ONE))
	var body = add(Props.character(Vector3.UP))
	var doll = ragdoll(Vector3.ZERO, {}, "idle", body)
	await each_tick(0.5)
	doll.go_limp(0)
	limbs_of(doll).map(func(limb): limb.linear_velocity = Vector3(6, 3, 0))
	await each_tick(3)
	var fallen = doll.get_limb().position
	check(fallen.x > 3, "it fell at %s" % fallen)
	doll.get_up()
	check_near(body.position, Vector3(fallen.x, 0, fallen.z), 0.02)
	await each_tick(3)
	check(straying(doll) < 0.05, "a limb is %s m off" % straying(doll))
