extends "../support/saves.gd"
## What draws a brain's attention, and the attacks that can be dodged.


func tough(feet = Vector3.ZERO, settings = {}):
	var brain = monster(feet, settings.merged({"pain_tolerance": 1e6}))
	add(made(LoamHealth.new(), {"max_health": 1e6}), brain.get_parent())
	return brain


func pair():
	add(Props.ground())
	return [player(Vector3(0, 0, -3), "LoamCharacter3D"), player(Vector3(2, 0, -8), "LoamCharacter3D")]


func target_after(brain, attacker, amount):
	LoamHealth.deal_damage(brain.get_parent(), amount, attacker)
	await ticks(LOOK * 2)
	return brain.get_seen_target()


func test_it_turns_on_whoever_of_its_group_hurts_it_most():
	var players = pair()
	var brain = tough(Vector3.ZERO, {"controls_body": false})
	check_equal(await target_after(brain, players[0], 20), players[0])
	check_equal(await target_after(brain, players[1], 15), players[0])
	check_equal(await target_after(brain, add(Node3D.new()), 99), players[0], "its target after a trap")
	check_equal(await target_after(brain, add(Node3D.new(), players[1]), 15), players[1])
	brain.follows_threat = false
	check_equal(await target_after(brain, players[0], 999), players[1])


func test_it_turns_on_an_attacker_behind_its_back():
	var players = pair()
	players[1].teleport(Vector3(0, 0, 8))
	var brain = tough()
	await ticks(LOOK)
	await target_after(brain, players[1], 10)
	check(await seconds_until(func(): return players[1].taken, 6) < INF, "it has not gone for the archer")


func test_a_taunt_outweighs_damage_for_its_time_and_threat_is_saved():
	var players = pair()
	keep(players[1], "archer")
	var brain = tough(Vector3.ZERO, {"controls_body": false})
	keep(brain.get_parent(), "monster")
	brain.taunt(players[0], 2)
	check_equal(await target_after(brain, players[1], 64), players[0])
	save()
	var threat = brain.get_threat(players[1])
	brain.add_threat(players[1], -999)
	restore()
	skip(10)
	check_near(brain.get_threat(players[1]), threat / 2, 0.01)
	await ticks(LOOK * 2)
	check_equal(brain.get_seen_target(), players[1])


func test_it_goes_to_a_noise_within_earshot():
	add(Props.ground())
	var brains = [tough(), tough(Vector3(30, 0, 0)), tough(Vector3(-3, 0, 0), {"hearing": 0})]
	var heard = []
	for brain in brains:
		brain.roam_radius = 0
		brain.heard.connect(func(place, _source): heard.append([brain, place]))
	var noise = Vector3(0, 0, 8)
	await ticks(2)
	add(made(LoamProjectiles3D.new(), {"noise_radius": 12})).fire(noise, Vector3.UP, 1, 1)
	await ticks(2)
	check_equal(heard, [[brains[0], noise]])
	var has_come = func(): return flat_distance(brains[0].global_position, noise) < 2
	check(await seconds_until(has_come, 6) < INF, "it does not look there")


func test_it_alerts_allies_who_see_nothing():
	var players = pair()
	var caller = tough(Vector3.ZERO, {"alert_radius": 10})
	var others = [tough(Vector3(6, 0, 0)), tough(Vector3(-6, 0, 0), {"target_group": "deer"})]
	var alerts = []
	for brain in others:
		brain.get_parent().rotation.y = PI
		brain.roam_radius = 0
		brain.alerted.connect(func(_place, ally): alerts.append([brain, ally]))
	check(await seconds_until(func(): return others[0].get_seen_target() in players, 4) < INF, "nobody helps")
	check_equal(alerts, [[others[0], caller.get_parent()]])


func test_a_blow_follows_its_wind_up_and_misses_one_who_has_left():
	add(Props.ground())
	var victim = player(Vector3(0, 0, -1.2), "LoamCharacter3D")
	var brain = tough(Vector3.ZERO, {"fighting_style": style(0, {"melee_wind_up": 0.5})})
	var heard = []
	brain.winding_up.connect(func(_action, target, seconds): heard.append([target, seconds]))
	brain.attack_missed.connect(heard.append)
	await brain.winding_up
	check_near(await seconds_until(func(): return victim.taken, 2), 0.5, 0.04)
	await brain.winding_up
	victim.teleport(Vector3(0, 0, -7))
	await ticks(35)
	check_equal([heard, victim.taken.size()], [[[victim, 0.5], [victim, 0.5], LoamBrain3D.ACTION_MELEE], 1])


func test_a_ranged_brain_fires_shots_that_hit_the_still_and_miss_the_nimble():
	add(Props.ground())
	var victim = player(Vector3(0, 0, -8), "LoamCharacter3D")
	for gravity in [0, 1]:
		var shots = add(made(LoamProjectiles3D.new(), {"gravity_scale": gravity}))
		victim.teleport(Vector3(0, 0, -8))
		victim.taken.clear()
		var brain = tough(Vector3.ZERO, {"fighting_style": style(1), "projectiles": shots})
		await brain.acted
		await ticks()
		check_equal([victim.taken, shots.get_shot_count()], [[], 1])
		check(await seconds_until(func(): return victim.taken, 1) < INF, "it misses")
		await brain.acted
		await ticks(3)
		victim.teleport(victim.position + Vector3.RIGHT * 2)
		await ticks(45)
		check_equal(victim.taken.size(), 1)
		brain.get_parent().free()
