extends "../support/trackers.gd"
## The VR level, played through scripted trackers.

var level
var rig
var ship


func open(has_raiders = true):
	wear()
	level = add(load("res://scenes/vr.tscn").instantiate())
	rig = level.get_node("Rig")
	ship = level.get_node("Ship")
	if not has_raiders:
		level.get_node("Posts").free()
	await ticks(5)


func raiders():
	return level.get_node("Posts").find_children("", "LoamCharacter3D", true, false)


## So that the ship is over a pickup's stand.
func reach(name):
	rig.teleport(level.get_node("Pickups/" + name).position + Vector3(-0.1, -0.9, 0.75))
	await ticks(5)


func test_the_player_teleports_about_but_not_onto_the_hazard():
	await open(false)
	check_equal(ship.global_position, rig.right_hand.global_position)
	rig.teleport(Vector3(2, 0, 13))
	for z in [7.65, 2.3]:
		check_near(await teleport(rig), Vector3(rig.position.x, 0, z), 0.1)
	check_equal(await teleport(rig), Vector3.INF)


func test_the_flyers_chase_attack_evade_and_search():
	await open()
	var states = {}
	for raider in raiders():
		raider.get_node("Brain").state_changed.connect(func(state, _previous): states[state] = true)
	rig.teleport(Vector3(2, 0, 9))
	await each_tick(8)
	check(ship.health.health < 100, "the ship is not hit")
	var nearest = raiders().reduce(
		func(a, b):
			return (
				a
				if a.global_position.distance_to(rig.position) < b.global_position.distance_to(rig.position)
				else b
			)
	)
	var turn = Basis.looking_at(nearest.global_position - ship.global_position).get_euler()
	pose(right, rig.right_hand.position, turn.y, turn.x)
	await give(right, "trigger_click", true)
	await give(right, "trigger_click", false, 30)
	rig.teleport(Vector3(-18, 0, 18))
	await each_tick(2)
	for state in ["CHASING", "ATTACKING", "EVADING", "SEARCHING"]:
		check(
			ClassDB.class_get_integer_constant("LoamBrain3D", "STATE_" + state) in states, "none is " + state
		)


func test_a_flyer_that_is_shot_down_scores_and_comes_back():
	await open()
	var raider = raiders()[0]
	raider.get_node("Brain").controls_body = false
	await ticks(2)
	raider.teleport(ship.global_position + Vector3.FORWARD * 3)
	await give(right, "trigger_click", true, 70)
	check_equal([level.score, raiders().size()], [1, 3])
	GameClock.advance(GameClock.real_seconds(21))
	check_equal(raiders().size(), 4)


func test_pickups_heal_change_the_weapon_and_come_back():
	await open(false)
	ship.health.take_damage(50)
	await reach("Health1")
	await reach("Spread")
	check_equal([ship.health.health, ship.weapon], [90.0, &"spread"])
	pose(right, rig.right_hand.position, 0.0, 0.6)
	await give(right, "trigger_click", true)
	check_equal(level.get_node("Shots").get_shot_count(), 5)
	await reach("Rapid")
	check_equal([ship.weapon, level.get_node("Pickups").get_child_count()], [&"rapid", 1])
	rig.teleport(Vector3(0, 0, 17))
	await ticks(3)
	GameClock.advance(GameClock.real_seconds(21))
	await reach("Spread")
	check_equal([ship.weapon, level.get_node("Pickups").get_child_count()], [&"spread", 3])


func test_a_wrecked_ship_starts_again():
	await open(false)
	await reach("Rapid")
	ship.health.take_damage(100)
	await ticks(25)
	check_near(rig.position, Vector3(0, 0, 17), 0.02)
	check_equal([ship.health.health, ship.weapon], [100.0, &"blaster"])
