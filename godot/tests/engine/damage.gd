extends "../support/saves.gd"
## What a hit carries, what lessens it, and whom teams spare.

const CHEST := Vector3(0, 0.9, 0)


func fighter(place = Vector3.ZERO, team = 0, settings = {}):
	var body = Props.character(place)
	body.add_child(made(LoamHealth.new(), settings.merged({"name": "Health"})))
	body.add_child(made(LoamTeam.new(), {"name": "Team", "team": team}))
	return add(body)


func points(bodies):
	return bodies.map(func(it): return it.get_node("Health").health)


func test_a_second_parameter_gets_the_source_and_a_single_one_works_too():
	var attacker = add(Node3D.new())
	var got = {}
	for parameters in ["amount", "amount, source", "amount: float, source: Node3D = null"]:
		var kept = "[amount, source]" if "source" in parameters else "[amount]"
		var source = "extends Node3D\nvar got\nfunc take_damage(%s): got = %s" % [parameters, kept]
		var victim = add(Props.script(source).new())
		LoamHealth.deal_damage(victim, 3, attacker)
		got[parameters] = victim.got
	check_equal(got.values(), [[3.0], [3.0, attacker], [3.0, attacker]])


func test_a_shot_keeps_its_source_type_point_and_direction_through_a_hitbox_and_a_script():
	add(Props.ground())
	var victim = fighter()
	victim.set_script(
		Props.script("extends LoamCharacter3D\nfunc take_damage(it): $Health.take_damage(it - 1)")
	)
	add(Props.box(CHEST, Vector3.ONE, made(LoamHitbox3D.new(), {"damage_taken_multiplier": 2})), victim)
	var hits = []
	victim.get_node("Health").damaged.connect(func(_amount, _source): hits.append(LoamDamage.current()))
	var shooter = add(made(Node3D.new(), {"position": Vector3(9, 0, 9)}))
	await ticks(2)
	var shots = add(made(LoamProjectiles3D.new(), {"damage_type": "ice"}))
	shots.fire(CHEST + Vector3.LEFT * 5, Vector3.RIGHT * 99, 9, 10, shooter)
	await ticks(5)
	check_equal([hits[0].amount, hits[0].damage_type, hits[0].source], [19.0, &"ice", shooter])
	check_near(hits[0].point, CHEST + Vector3.LEFT * 0.5, 0.02)
	check_equal([hits[0].direction, LoamDamage.current() == null], [Vector3.RIGHT, true])


func test_resistance_comes_before_armour_and_neither_heals():
	var victim = fighter(Vector3.ZERO, 0, {"armor": 2, "resistances": {"fire": 0.5, "ice": -1, "acid": 3}})
	var left = []
	for type in ["", "fire", "ice", "acid"]:
		LoamHealth.deal_damage(victim, 10, null, type)
		left += points([victim])
	LoamHealth.deal_damage(victim, 1)
	check_equal(left + points([victim]), [92.0, 89.0, 71.0, 71.0, 71.0])


func test_a_handler_changes_or_cancels_a_hit():
	var health = fighter(Vector3.ZERO, 0, {"resistances": {"fire": 0.5}}).get_node("Health")
	var amounts = []
	var ignite = func(hit):
		hit.amount *= 4
		hit.damage_type = "fire"
	health.damaged.connect(func(amount, _source): amounts.append(amount))
	health.damaging.connect(ignite, CONNECT_ONE_SHOT)
	health.take_damage(10)
	health.damaging.connect(func(hit): hit.cancel(), CONNECT_ONE_SHOT)
	health.take_damage(10)
	check_equal([amounts, health.health], [[20.0], 80.0])


func test_invulnerability_runs_on_the_clock_is_saved_and_follows_a_revival():
	var victim = keep(fighter(Vector3.ZERO, 0, {"invulnerability_seconds": 2}), "victim")
	var health = victim.get_node("Health")
	var revivals = []
	health.revived.connect(func(): revivals.append(health.health))
	health.take_damage(10)
	skip(1.5)
	save()
	skip(9)
	restore()
	health.take_damage(10)
	check_equal([health.health, health.get_invulnerability_left()], [90.0, 0.5])
	skip(0.5)
	health.take_damage(999)
	skip(9)
	health.revive(0.25)
	health.revive()
	health.take_damage(10)
	check_equal([health.health, revivals], [25.0, [25.0]])


func test_shots_blasts_and_blades_spare_friends_unless_friendly_fire_is_on():
	add(Props.ground())
	var attacker = fighter(Vector3(-20, 0, 0), 1)
	var others = [fighter(Vector3.ZERO, 1), fighter(Vector3(2, 0, 0), 2)]
	var shots = add(made(LoamProjectiles3D.new(), {"pierce_count": 1}))
	var blade = Props.box(Vector3(0, 9, 0), Vector3(3, 0.1, 0.1), LoamHitbox3D.new())
	add(made(blade, {"damage_taken_multiplier": 0, "top_level": true}), attacker)
	for is_on in [false, true]:
		use_setting("loam/combat/friendly_fire", is_on)
		var losses = []
		for weapon in 3:
			others.map(func(it): it.get_node("Health").health = 100)
			await ticks(2)
			if weapon == 0:
				shots.fire(CHEST + Vector3.LEFT * 3, Vector3.RIGHT * 99, 9, 10, attacker)
			elif weapon == 1:
				var settings = {"position": Vector3(1, 1, 1), "damage": 9, "impulse": 0, "attacker": attacker}
				add(made(LoamBlast3D.new(), settings)).detonate()
			else:
				blade.position = Vector3(1, 1, -1)
				await each_tick(0.3, func(): blade.position.z += 0.1)
				blade.position.y = 9
			await ticks(6)
			losses.append(points(others).map(func(it): return it < 100))
		check_equal(losses, [[is_on, true], [is_on, true], [is_on, true]])


func test_a_crowds_agents_share_the_teams():
	add(Props.ground())
	var crowd = add(made(LoamCrowd3D.new(), {"max_health": 100.0, "team": 1}))
	crowd.add_agents([Vector3.ZERO, Vector3.RIGHT * 3])
	crowd.set_agent_team(1, 2)
	var attacker = fighter(Vector3(-9, 0, 0), 1)
	await ticks(2)
	add(LoamProjectiles3D.new()).fire(Vector3(-3, 0.5, 0), Vector3.RIGHT * 99, 9, 10, attacker)
	crowd.damage_agent(0, 5, attacker)
	await ticks(6)
	check_equal([crowd.get_agent_health(0), crowd.get_agent_health(1)], [100.0, 90.0])


func test_brains_fight_other_teams_with_no_group_and_never_their_own():
	add(Props.ground())
	var guard = fighter(Vector3.ZERO, 1)
	var brain = sentry({}, guard)
	var friend = fighter(Vector3(1, 0, -2), 1)
	var foe = fighter(Vector3(-1, 0, -6), 2)
	friend.add_to_group("player")
	check(await seconds_until(func(): return points([foe])[0] < 100, 5) < INF, "it does not attack")
	check_equal([brain.get_seen_target(), points([friend])], [foe, [100.0]])
	check_equal([LoamTeam.team_of(brain), LoamTeam.are_enemies(guard, foe)], [1, true])
	foe.get_node("Team").team = 1
	await ticks(LOOK * 2)
	check_equal(brain.get_seen_target(), null, "its target, once that has joined its team")
