extends "../support/ai.gd"
## `LoamHealth` and `LoamHitbox3D`.


func living(body):
	return add(LoamHealth.new(), add(body))


func hitbox(size, parent, settings = {}, centre = Vector3.ZERO):
	return add(Props.box(centre, size, made(LoamHitbox3D.new(), settings)), parent)


func test_health_dies_once_and_only_being_set_raises_it():
	var health = living(Node3D.new())
	var events = []
	health.damaged.connect(func(amount, source): events.append([amount, source if source else null]))
	health.died.connect(events.append.bind("died"))
	LoamHealth.deal_damage(health.get_parent(), 30, stage)
	health.heal(500)
	health.take_damage(500)
	health.take_damage(1)
	health.heal(5)
	check_equal(
		[events, health.health, health.is_dead()], [[[30.0, stage], [100.0, null], "died"], 0.0, true]
	)
	health.health = 80
	health.max_health = 50
	check_equal([health.health, health.is_dead()], [50.0, false])
	check_logs("0 or more", func(): health.take_damage(-1))
	check_logs("finite", func(): health.heal(NAN))
	check_logs("max_health", func(): health.max_health = 0)
	check(not LoamHealth.deal_damage(stage, 1), "a bare node took damage")


func test_a_script_between_keeps_the_source_and_a_handler_may_free_the_body():
	var body = Node3D.new()
	body.set_script(
		Props.script("extends Node3D\nfunc take_damage(amount): get_child(0).take_damage(amount / 2)")
	)
	var health = living(body)
	var events = []
	health.damaged.connect(func(amount, source): events.append([amount, source]))
	health.died.connect(body.queue_free)
	LoamHealth.deal_damage(body, 200, stage)
	await ticks(2)
	check_equal([events, is_instance_valid(body)], [[[100.0, stage]], false])


func test_ai_nodes_and_traps_reach_a_health_with_no_script():
	add(Props.ground())
	var health = living(Props.character(Vector3(0, 0, -1.5)))
	health.get_parent().add_to_group("player")
	sentry()
	await ticks(LOOK + 2)
	check_equal(health.health, 90.0, "after a strike")
	add(made(LoamLaserGrid3D.new(), {"position": Vector3(0, 0, -1.5), "damage": 7}))
	await ticks(3)
	check_equal(health.health, 83.0, "after a laser")


func test_a_sword_strikes_once_a_swing_even_through_a_thin_target_and_never_its_wielder():
	var wielder = living(Props.box(Vector3.ZERO, Vector3.ONE, CharacterBody3D.new()))
	var hand = add(Node3D.new(), wielder.get_parent())
	hitbox(Vector3(0.04, 0.04, 2), hand, {}, Vector3(0, 0, -1))
	var post = living(Props.box(Vector3(0, 0, -1.8), Vector3(0.02, 1, 0.2)))
	var sources = []
	post.damaged.connect(func(_amount, source): sources.append(source))
	for angle in [0.9, 0.9, 0.3, -0.3, -0.9, -0.9, -0.9, -0.3, 0.3]:
		hand.rotation.y = angle
		await ticks()
	check_equal([post.health, wielder.health], [80.0, 100.0])
	check_equal(sources, [wielder.get_parent(), wielder.get_parent()])


func test_a_slow_or_sheathed_or_teleported_one_does_nothing_and_spikes_harm_by_touch():
	var target = living(Props.box(Vector3.ZERO, Vector3.ONE))
	var club = hitbox(Vector3.ONE * 0.2, stage, {}, Vector3.RIGHT * 1.5)
	await each_tick(1, func(): club.position.x -= 0.05)
	club.monitoring = false
	await each_tick(0.2, func(): club.position.x += 0.3)
	club.monitoring = true
	club.position.x = 50
	await ticks(3)
	club.position.x = 0
	await ticks(3)
	check_equal(target.health, 100.0)
	club.min_impact_speed = 0
	await ticks(30)
	check_equal(target.health, 90.0)


func test_one_node_deals_by_its_speed_and_takes_and_a_body_with_a_hitbox_is_struck_once():
	var target = living(Props.box(Vector3.ZERO, Vector3.ONE))
	hitbox(
		Vector3.ONE,
		target.get_parent(),
		{"damage_taken_multiplier": 2, "min_impact_speed": 0, "impact_damage": 3}
	)
	var crate = living(Props.box(Vector3(4, 0, 0), Vector3.ONE, RigidBody3D.new()))
	hitbox(Vector3.ONE, crate.get_parent(), {"impact_damage": 0, "impact_damage_per_speed": 1})
	made(crate.get_parent(), {"gravity_scale": 0, "linear_velocity": Vector3.LEFT * 12})
	await ticks(60)
	check_near(target.health, 100 - 2 * 11.7, 0.7)
	check_equal(crate.health, 97.0)
