extends "../support/ai.gd"
## Fighting styles, and the methods that a body may override.

const MELEE := LoamBrain3D.ACTION_MELEE
const RANGED := LoamBrain3D.ACTION_RANGED
const CAST := LoamBrain3D.ACTION_CAST
const HEAL := LoamBrain3D.ACTION_HEAL
const OWN_BODY := """extends Node3D
var calls := []
var is_able := false
func _move_toward(point, delta):
	position = position.move_toward(point, 6.0 * delta)
	calls.append("stay" if point == position else "move")
func _face(_point, _delta): calls.append("face")
func _can_see(_target): return true
func _try_melee(_target, damage):
	calls.append(damage)
	return is_able
func _try_ranged(_target, _damage): calls.append("shoot")
"""


## A fighter of this kind, and a target this far ahead.
func duel(kind, distance, settings = {}):
	add(Props.ground())
	var brain = monster(Vector3.ZERO, {"fighting_style": style(kind, settings)})
	return [brain, player(Vector3(0, 0, -distance), "LoamCharacter3D")]


func distance_in(pair):
	return flat_distance(pair[0].global_position, pair[1].position)


func test_melee_closes_to_70_percent_of_its_range_and_strikes_on_its_cooldown():
	var pair = duel(LoamFightingStyle.KIND_MELEE, 9, {"melee_range": 4.0})
	await seconds_until(func(): return not pair[1].taken.is_empty(), 4)
	check_near(distance_in(pair), 4.0, 0.1, "its distance at the first strike")
	await ticks(185)
	check_equal(pair[1].taken, [10.0, 10.0, 10.0, 10.0])
	check_near(distance_in(pair), 2.65, 0.2, "its distance at rest")


func test_ranged_keeps_its_distance():
	var pair = duel(LoamFightingStyle.KIND_RANGED, 16)
	await ticks(240)
	check_near(distance_in(pair), 8.25, 0.2, "its distance")
	pair[1].teleport(pair[0].get_parent().position + Vector3.FORWARD * 2)
	await ticks(120)
	check_near(distance_in(pair), 5.6, 0.25, "its distance after backing off")
	check_equal(pair[0].get_meta("acts"), [RANGED, RANGED, RANGED, RANGED])
	check_equal(pair[0].get_meta("changes"), [LoamBrain3D.STATE_CHASING, LoamBrain3D.STATE_ATTACKING])


func test_a_hybrid_closes_to_70_percent_of_melee_range_and_shoots_while_it_cannot_strike():
	var pair = duel(LoamFightingStyle.KIND_HYBRID, 12, {"melee_range": 4.0, "melee_cooldown": 5.0})
	await ticks(290)
	check_equal(pair[0].get_meta("acts"), [RANGED, RANGED, MELEE, RANGED, RANGED])
	check_near(distance_in(pair), 2.65, 0.2, "its distance")


func test_a_caster_spends_mana_strikes_when_it_has_none_and_regains_it_on_the_clock():
	var brain = sentry({"fighting_style": style(LoamFightingStyle.KIND_CASTER, {"spell_cooldown": 0.0})})
	var target = player(Vector3(0, 1.5, -1.5))
	await ticks(30)
	check_equal([brain.get_meta("acts"), target.taken], [[CAST, CAST, CAST, MELEE], [20.0, 20.0, 20.0, 10.0]])
	target.free()
	skip(12)
	check_near(brain.mana, 12.5, 0.05)
	GameClock.advance(28 * 86400)
	check_equal(brain.mana, 30.0)


func test_a_healer_mends_its_most_wounded_ally_in_range_before_it_shoots():
	add(Props.ground())
	var healer = monster(Vector3.ZERO, {"fighting_style": style(LoamFightingStyle.KIND_HEALER)})
	var others = [3, 5, 30, -3].map(func(x): return monster(Vector3(x, 0, 0), {"controls_body": false}))
	others[3].target_group = "monsters"
	for index in 4:
		others[index].wounds = [15, 30, 90, 90][index]
	var target = player(Vector3(0, 1, -8))
	await ticks(LOOK)
	check_equal(others.map(func(it): return it.wounds), [15.0, 10.0, 90.0, 90.0])
	await ticks(120)
	check_equal(others.map(func(it): return it.wounds), [0.0, 10.0, 90.0, 90.0])
	check_equal(healer.get_meta("acts").slice(0, 2), [HEAL, RANGED])
	check_equal(target.taken, [5.0, 5.0])


func test_a_month_long_jump_gives_one_strike_and_a_paused_clock_none():
	sentry()
	var target = player(Vector3(0, 1.5, -1))
	await ticks(LOOK)
	GameClock.paused = true
	await ticks(120)
	check_equal(target.taken.size(), 1)
	GameClock.advance(28 * 86400)
	await ticks(30)
	check_equal(target.taken.size(), 2)


func test_a_wall_that_came_since_its_last_look_stops_its_blow():
	sentry({"fighting_style": style(LoamFightingStyle.KIND_MELEE, {"melee_cooldown": 0.0})})
	var target = player(Vector3(0, 1.5, -1.5))
	await ticks(2)
	add(Props.box(Vector3(0, 1.5, -1), Vector3(3, 3, 0.1)))
	target.taken.clear()
	await ticks(LOOK)
	check_equal(target.taken, [])


func test_two_sides_with_no_script_hurt_each_other():
	add(Props.ground())
	var brains = [monster(), monster(Vector3(0, 0, -6), {"target_group": "monsters"})]
	brains[0].get_parent().add_to_group("monsters")
	brains[1].get_parent().add_to_group("player")
	await ticks(240)
	check(brains.all(func(brain): return brain.wounds >= 20), "%s" % [brains.map(func(it): return it.wounds)])


func test_a_body_of_the_users_overrides_every_method():
	add(Props.box(Vector3(0, 1, -3), Vector3(9, 9, 0.2)))
	var body = add(Props.script(OWN_BODY).new())
	var brain = sentry({"fighting_style": style(LoamFightingStyle.KIND_HYBRID)}, body)
	var target = player(Vector3(0, 0, -6))
	await ticks(60)
	check_near(body.position.z, -4.65, 0.1, "its place")
	check_equal([body.calls.count("stay"), body.calls.count("shoot"), body.calls.count("face")], [1, 1, 60])
	check(body.calls.count(10.0) > 5, "a refused strike is not tried again")
	body.is_able = true
	await ticks(20)
	check_equal([brain.get_meta("acts"), target.taken], [[RANGED, MELEE], []])


func test_a_large_body_stands_and_strikes_an_ordinary_player():
	add(Props.ground())
	var target = Props.with_shape(CharacterBody3D.new(), CapsuleShape3D.new(), Vector3.UP)
	target.set_script(Props.script(VICTIM % "CharacterBody3D"))
	add(target).add_to_group("player")
	var ogres = [Vector3(0, 0, 6), Vector3(0, 0, -6)].map(func(feet): return add(Props.character(feet)))
	for ogre in ogres:
		made(ogre.get_child(0).shape, {"height": 4.0, "radius": 1.8})
		ogre.get_child(0).position.y = 2
	sentry({}, ogres[0])
	var strike = bt("Cooldown", [bt("Melee", [], {"damage": 7.0})])
	tree_of(bt("Sequence", [bt("Move"), strike]), true, ogres[1]).blackboard.target = target
	await ticks(120)
	var places = ogres.map(func(ogre): return ogre.position)
	target.taken.clear()
	await ticks(180)
	check_equal([target.taken.count(10.0), target.taken.count(7.0)], [3, 3])
	for index in 2:
		check_near(ogres[index].position, places[index], 0.01)


func test_a_take_damage_with_other_parameters_is_named():
	var target = player(Vector3(0, 1, -1))
	target.name = "Hero"
	target.set_script(Props.script("extends Node3D\nfunc take_damage(_amount, _source, _kind): pass"))
	var tree = tree_of(bt("Melee"))
	tree.blackboard.target = target
	check_logs("Hero: Loam calls its take_damage(float)", tree.tick.bind(0.1))
