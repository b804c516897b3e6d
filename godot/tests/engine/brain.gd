extends "../support/ai.gd"
## A brain's states.

const IDLE := LoamBrain3D.STATE_IDLE
const CHASING := LoamBrain3D.STATE_CHASING
const SEARCHING := LoamBrain3D.STATE_SEARCHING
const ATTACKING := LoamBrain3D.STATE_ATTACKING
const EVADING := LoamBrain3D.STATE_EVADING
const RETURNING := LoamBrain3D.STATE_RETURNING
const AWAY := Vector3(0, 0, 90)


func until(brain, state, limit):
	return await seconds_until(func(): return brain.state == state, limit)


## A monster that has chased its target 6 m, and has just lost it.
func searcher():
	add(Props.ground())
	var brain = monster()
	var target = player(Vector3(0, 0, -12), "LoamCharacter3D")
	await ticks(120)
	target.teleport(AWAY)
	check(await until(brain, SEARCHING, 0.2) < INF, "it does not search")
	return brain


func test_a_monster_idles_chases_attacks_searches_and_returns_and_signals_each():
	add(Props.ground())
	var brain = monster()
	var body = brain.get_parent()
	var target = player(Vector3(0, 0, -18.3), "LoamCharacter3D")
	var previous = []
	brain.state_changed.connect(func(_state, before): previous.append(before))
	await ticks(30)
	check_equal([brain.state, flat_distance(body.position, Vector3.ZERO)], [IDLE, 0.0])
	target.teleport(Vector3(0, 0, -17.7))
	check(await until(brain, CHASING, 0.2) < INF, "it does not notice at 18 m")
	await until(brain, ATTACKING, 8)
	check_near(flat_distance(body.position, target.position), 2.0, 0.1, "its distance on attacking")
	target.teleport(AWAY)
	await until(brain, SEARCHING, 0.2)
	check_near(await until(brain, RETURNING, 10), 8.0, 0.02, "its search")
	await until(brain, IDLE, 8)
	await ticks(120)
	check_near(body.position, Vector3.ZERO, 0.15, "its place")
	check_near(-body.basis.z, Vector3.FORWARD, 0.05, "its facing")
	check_equal(brain.get_meta("changes"), [CHASING, ATTACKING, SEARCHING, RETURNING, IDLE])
	check_equal(previous, [IDLE, CHASING, ATTACKING, SEARCHING, RETURNING])


func test_it_searches_where_it_last_saw_the_target_looks_all_round_and_grows_bored():
	var brain = await searcher()
	check_near(brain.last_seen_position, Vector3(0, 0, -12), 0.05)
	var turned_back = false
	for second in range(1, 8):
		await ticks(60)
		check_near(brain.boredom, second / 8.0, 0.01, "its boredom")
		turned_back = turned_back or brain.global_basis.z.z < -0.5
	check_near(brain.get_parent().position, Vector3(0, 0, -12), 1.0, "its place")
	check(turned_back, "it never looked behind it")


func test_seeing_the_target_again_ends_a_search_and_renews_its_attention():
	var target = player(Vector3(0, 1.5, -9))
	var brain = sentry({"attention_span": 1.0})
	for turn in 3:
		target.position.z = -9
		await ticks(LOOK)
		target.position.z = 9
		await ticks(50)
	await ticks(30)
	check_equal(brain.get_meta("changes"), [CHASING, SEARCHING, CHASING, SEARCHING, CHASING, SEARCHING, IDLE])


func test_it_gives_up_32_m_from_home_and_is_not_tempted_from_beyond_that():
	add(Props.ground())
	var brain = monster(Vector3.ZERO, {"field_of_view_degrees": 360.0})
	var target = player(Vector3(0, 0, -5), "LoamCharacter3D")
	target.desired_velocity = Vector3(0, 0, -3)
	await until(brain, RETURNING, 15)
	check_near(brain.get_parent().position.z, -32.0, 0.1)
	target.desired_velocity = Vector3.ZERO
	await until(brain, IDLE, 15)
	check_equal(brain.get_meta("changes"), [CHASING, RETURNING, IDLE])
	target.teleport(Vector3(5, 0, 0))
	check(await until(brain, CHASING, 0.2) < INF, "it never chases again")


func test_it_finds_its_way_home_round_walls():
	var brain = await searcher()
	await until(brain, RETURNING, 9)
	add(Props.box(Vector3(0, 1.5, -6), Vector3(10, 3, 0.4)))
	for x in [-5, 5]:
		add(Props.box(Vector3(x, 1.5, -9), Vector3(0.4, 3, 6)))
	check(await until(brain, IDLE, 15) < INF, "it is at %s" % brain.get_parent().position)


func test_it_is_put_home_after_45_s():
	var brain = await searcher()
	await until(brain, RETURNING, 9)
	for side in [Vector3.LEFT, Vector3.RIGHT, Vector3.FORWARD, Vector3.BACK]:
		add(Props.box(Vector3(0, 1.5, -12) + side * 3, Vector3(6.4, 3, 6.4) - side.abs() * 6))
	skip(40)
	check_near(await until(brain, IDLE, 6), 5.0, 0.02, "the rest of its wait")
	check_near(brain.get_parent().position, Vector3.ZERO, 0.1)


func test_a_paused_clock_stops_it_and_a_slow_one_slows_it():
	var brain = await searcher()
	GameClock.paused = true
	var place = brain.get_parent().position
	await ticks(600)
	check_equal([brain.state, brain.boredom, brain.get_parent().position], [SEARCHING, 0.0, place])
	GameClock.paused = false
	GameClock.time_scale /= 2
	await ticks(240)
	check_near(brain.boredom, 0.25, 0.01)


func test_a_month_long_jump_puts_it_home_even_on_a_paused_clock():
	var brain = await searcher()
	GameClock.paused = true
	GameClock.advance(28 * 86400)
	await ticks()
	check_equal(brain.state, IDLE)
	check_near(brain.get_parent().position, Vector3.ZERO, 0.1)


func test_a_clock_that_is_set_back_leaves_no_search_running():
	GameClock.total_seconds = 86400
	var brain = await searcher()
	GameClock.total_seconds = 0
	await ticks()
	check_equal(brain.state, IDLE)


func test_pain_past_its_tolerance_makes_it_evade_and_less_makes_it_look():
	add(Props.ground())
	var brain = monster()
	var sniper = add(made(Node3D.new(), {"position": Vector3(0, 0, 9)}))
	await ticks()
	brain.hurt(20, sniper)
	await ticks()
	check_equal([brain.state, brain.last_seen_position], [SEARCHING, sniper.position])
	skip(3)
	brain.hurt(20, sniper)
	await ticks()
	check_equal(brain.state, SEARCHING, "after the first pain has worn off, its state")
	brain.hurt(20, sniper)
	await ticks()
	check_equal([brain.state, brain.wounds], [EVADING, 60.0])
	check_near(await until(brain, SEARCHING, 2), 0.8, 0.02, "its evasion")
	check(brain.get_parent().position.z < -1, "it did not recoil")


func test_it_dodges_only_a_shot_that_it_sees_coming_at_it():
	add(Props.ground())
	var brain = monster()
	await ticks(5)
	var from = Vector3(-0.2, 1, -15)
	LoamBrain3D.announce_shot(from + Vector3.RIGHT * 3, Vector3.BACK * 20, 50)
	LoamBrain3D.announce_shot(from, Vector3.FORWARD * 20, 50)
	LoamBrain3D.announce_shot(from, Vector3.BACK * 20, 10)
	LoamBrain3D.announce_shot(from, Vector3.BACK * 20, 50, brain.get_parent())
	LoamBrain3D.announce_shot(Vector3(0, 1, 15), Vector3.FORWARD * 20, 50)
	await ticks()
	check_equal(brain.state, IDLE)
	LoamBrain3D.announce_shot(from, Vector3.BACK * 20, 50)
	await ticks(45)
	check_equal(brain.state, EVADING)
	check(brain.get_parent().position.x > 1, "it is still in the way, at %s" % brain.get_parent().position)


func test_steady_fire_does_not_keep_it_from_fighting():
	add(Props.ground())
	var brain = monster(Vector3.ZERO, {"fighting_style": style(LoamFightingStyle.KIND_RANGED)})
	var target = player(Vector3(0, 1, -5))
	await each_tick(5, brain.hurt.bind(50, target))
	check(target.taken.size() >= 3, "it shot %d times" % target.taken.size())


func test_home_follows_an_idle_body_until_one_is_set():
	add(Props.ground())
	var brain = monster()
	await ticks(2)
	brain.get_parent().teleport(Vector3(50, 0, 0))
	await ticks(LOOK)
	check_near(brain.home, Vector3(50, 0, 0), 0.1)
	brain.home = Vector3(45, 0, 0)
	await ticks(240)
	check_equal(brain.get_meta("changes"), [RETURNING, IDLE])
	check_near(brain.get_parent().position, Vector3(45, 0, 0), 0.15)


func test_a_flyer_rises_to_what_it_saw_and_tilts_towards_it():
	add(Props.ground())
	var brain = monster(Vector3.ZERO, {"preset": LoamBrain3D.PRESET_FLYER})
	check_equal([brain.field_of_view_degrees, brain.preset], [90.0, LoamBrain3D.PRESET_FLYER])
	var target = player(Vector3(3, 11, -14))
	await ticks(60)
	check_near(
		-brain.global_basis.z, brain.global_position.direction_to(target.position), 0.05, "its look direction"
	)
	check(await until(brain, ATTACKING, 8) < INF and brain.get_parent().position.y > 7, "it stays down")


func test_a_flyer_goes_round_walls_without_touching_them():
	for size in [Vector3(8, 40, 0.5), Vector3(60, 9, 0.5)]:
		var level = add(Node3D.new())
		add(Props.ground(), level)
		add(Props.box(Vector3(0.5, 1, -8), size), level)
		var brain = monster(Vector3(0, 2, 0), {"preset": LoamBrain3D.PRESET_FLYER, "roam_radius": 0.0})
		var body = brain.get_parent()
		brain.home = Vector3(0, 2, -16)
		var wall = AABB(Vector3(0.5, 1, -8) - size / 2, size).grow(0.45)
		var touches = []
		var is_home = func():
			if [0.4, 1.4].any(func(y): return wall.has_point(body.position + Vector3.UP * y)):
				touches.append(body.position)
			return body.position.distance_to(brain.home) < 1.5
		check(await seconds_until(is_home, 15) < INF, "it is at %s" % body.position)
		check_equal(touches.slice(0, 3), [], "where it touched a wall of %s" % size)
		level.free()
		body.free()


func test_a_handler_may_free_the_body_or_another():
	add(Props.ground())
	player(Vector3(0, 1, -1.5))
	var brains = [-1, 0, 1].map(func(x): return monster(Vector3(x, 0, 0)))
	var removed = [brains[0].get_parent(), brains[1].get_parent()]
	var kill = func(_state, _previous):
		removed[1].free()
		stage.remove_child(removed[0])
		removed[0].queue_free()
	brains[0].state_changed.connect(kill)
	await ticks(LOOK)
	check_equal(removed.map(is_instance_valid) + [brains[2].state], [false, false, ATTACKING])


func test_a_freed_or_disabled_brain_gives_the_character_back_to_its_script():
	add(Props.ground())
	player(Vector3(0, 1, -15))
	var brains = [-2, 2].map(func(x): return monster(Vector3(x, 0, 0)))
	var bodies = brains.map(func(brain): return brain.get_parent())
	bodies[0].desired_velocity = Vector3.LEFT
	bodies[1].steer(LoamSteering.SEEK, Vector3(900, 0, 0))
	await ticks(30)
	check(bodies.all(func(body): return body.velocity.z < -2), "they do not chase")
	brains[0].free()
	brains[1].process_mode = Node.PROCESS_MODE_DISABLED
	await ticks(30)
	check_near(bodies[0].velocity, Vector3.LEFT, 0.1)
	check_near(bodies[1].velocity, Vector3.RIGHT * 3, 0.1)


func test_bad_values_are_refused():
	var brain = sentry()
	check_logs("sight_distance must be", func(): brain.sight_distance = -1)
	check_logs("field_of_view_degrees must be", func(): brain.field_of_view_degrees = NAN)
	check_logs("finite amount", func(): brain.hurt(NAN))
	check_logs("finite vectors", func(): LoamBrain3D.announce_shot(Vector3.INF, Vector3.UP, 1))
	check_logs("must be finite", func(): brain.home = Vector3.INF)
	check_logs("kind must be", func(): LoamFightingStyle.new().kind = 5)
	check_equal([brain.preset, brain.wounds], [LoamBrain3D.PRESET_MONSTER, 0.0])
