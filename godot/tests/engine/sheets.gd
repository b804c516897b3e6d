extends "../support/saves.gd"
## `LoamStatSheet` and `LoamEffect`.

const RULES := {
	"name": "Sheet",
	"stats": {"strength": 13, "vigour": 10, "fire_resistance": 0},
	"formulas": {"max_health": "50 + 5 * vigour", "melee": "10 + 2 * bonus(strength)"},
	"pools": {"mana": "2 * vigour"},
}

var body
var sheet
var health


func hero(settings = {}):
	body = keep(Node3D.new(), "hero")
	sheet = add(made(LoamStatSheet.new(), RULES.duplicate(true).merged(settings, true)), body)
	health = add(made(LoamHealth.new(), {"name": "Health"}), body)
	add(body)
	GameClock.paused = true


func effect(id, settings):
	return made(LoamEffect.new(), settings.merged({"id": id}))


func values():
	return Array(sheet.get_stat_names()).map(sheet.get_value) + [health.health, sheet.get_effects()]


func test_formulas_follow_adds_and_then_multipliers_and_a_value_is_explained():
	hero()
	check_equal([sheet.get_value("melee"), sheet.get_bonus("strength"), health.health], [16.0, 3, 100.0])
	sheet.add_multiplier("strength", 2, "rage", 8)
	sheet.add_modifier("strength", -6, "curse")
	check_equal([sheet.get_value("strength"), sheet.get_base("strength")], [14.0, 13.0])
	check_equal(sheet.get_value("melee"), 18.0)
	check_equal(sheet.describe("strength"), "Strength 14\n13 base\n-6 Curse\n×2 Rage (8 s)")
	var rage = {"operation": "multiply", "amount": 2.0, "source": "rage", "time_left": 8.0}
	check_equal(sheet.explain("strength")[2], rage)
	skip(8)
	check_equal([sheet.get_value("strength"), sheet.has_effect("rage")], [7.0, false])
	check(sheet.remove_effect("curse") and sheet.get_value("melee") == 16.0, "it is not as it began")


func test_each_stacking_rule():
	hero()
	var found = []
	for rule in 5:
		sheet.add_modifier("strength", 5, "charm", 10, rule)
		skip(4)
		sheet.add_modifier("strength", 2, "charm", 10, rule)
		found.append([sheet.get_value("strength") - 13, sheet.get_effects()[0].time_left])
		sheet.clear_effects()
	check_equal(found, [[2.0, 10.0], [7.0, 10.0], [2.0, 16.0], [5.0, 10.0], [5.0, 6.0]])


func test_signals_say_what_came_and_went_as_the_clock_runs():
	hero()
	var heard = []
	sheet.effect_added.connect(func(id): heard.append("+" + id))
	sheet.effect_removed.connect(func(id): heard.append("-" + id))
	sheet.changed.connect(func(): heard.append(sheet.get_value("strength")))
	sheet.add_modifier("strength", 1, "ale", 0.5)
	GameClock.paused = false
	await ticks(28)
	check(heard.size() == 2 and "+ale" in heard and 14.0 in heard, str(heard))
	await ticks(4)
	check(heard.size() == 4 and "-ale" in heard and 13.0 in heard, str(heard))


func test_a_jump_gives_the_same_as_waiting():
	var results = []
	for steps in [1, 240]:
		hero()
		sheet.spend("mana", 20)
		sheet.apply_effect(effect("poison", {"duration": 2.5, "period": 0.25, "pulse_damage": 7}))
		sheet.apply_effect(effect("salve", {"period": 0.5, "pulse_healing": 4, "pulse_changes": {"mana": 2}}))
		sheet.apply_effect(effect("frailty", {"duration": 3, "stat_adds": {"vigour": -6}}))
		for step in steps:
			skip(4.1 / steps)
		results.append(values())
		body.free()
		LoamSave.new_game()
	check_equal(results[0], results[1])
	check(results[0][-2] < 100 and results[0][-2] > 0, str(results[0]))


func test_poison_has_a_type_and_a_source_passes_armour_and_ends_with_death():
	hero()
	var caster = add(Node3D.new())
	var hits = []
	health.armor = 50
	health.damaged.connect(func(amount, by): hits.append([amount, by, LoamDamage.current().periodic]))
	sheet.add_modifier("fire_resistance", 0.5, "ring")
	var burn = effect("burn", {"duration": 60, "pulse_damage": 20, "damage_type": "fire"})
	sheet.apply_effect(burn, caster)
	skip(1)
	check_equal(hits, [[10.0, caster, true]])
	skip(86400)
	check_equal([health.is_dead(), sheet.has_effect("burn"), sheet.apply_effect(burn)], [true, false, false])


func test_a_pool_is_spent_and_regained_up_to_its_maximum():
	hero({"starting_effects": [effect("focus", {"pulse_changes": {"mana": 3}})]})
	check_equal(
		[sheet.spend("mana", 15), sheet.spend("mana", 6), sheet.get_value("mana")], [true, false, 5.0]
	)
	check_equal(check_logs("cannot spend", func(): return sheet.spend("mana", -5)), false)
	skip(2)
	check_equal(sheet.get_value("mana"), 11.0)
	sheet.add_to_base("vigour", 5)
	skip(86400)
	check_equal([sheet.get_value("mana"), sheet.get_maximum("mana"), health.max_health], [30.0, 30.0, 125.0])


func test_equipment_and_its_own_bonus_count_while_it_is_worn():
	hero({"wearer": "ann"})
	var sword = made(LoamItem.new(), {"id": "sword", "slot": "hand", "stat_adds": {"strength": 2}})
	var bag = add(made(LoamInventory.new(), {"catalog": [sword]}), body)
	bag.add_item("sword")
	bag.add_item("sword", 1, {"stat_adds": {"strength": 5}})
	bag.equip_stack("bob", 0)
	check_equal(sheet.get_value("strength"), 13.0)
	bag.equip_stack("ann", 0)
	check_equal(sheet.get_value("strength"), 20.0)
	check("Sword" in sheet.describe("strength"), sheet.describe("strength"))
	save()
	bag.unequip("ann", "hand")
	check_equal(sheet.get_value("strength"), 13.0)
	restore()
	check_equal(sheet.get_value("strength"), 20.0)


func test_a_save_brings_back_effects_pools_and_bases_and_takes_the_games_newer_tuning():
	hero()
	sheet.set_base("vigour", 20)
	sheet.spend("mana", 7)
	health.health = 140
	sheet.apply_effect(effect("poison", {"duration": 9, "pulse_damage": 2, "stat_adds": {"strength": -1}}))
	skip(1.5)
	save()
	skip(3)
	var later = values()
	body.free()
	hero()
	restore()
	skip(3)
	check_equal(values(), later)
	body.free()
	hero({"stats": {"strength": 30, "vigour": 1, "fire_resistance": 0}})
	restore()
	check_equal([sheet.get_value("strength"), sheet.get_value("vigour")], [29.0, 20.0])


func test_instances_of_one_scene_share_nothing():
	body = Node3D.new()
	add(made(LoamStatSheet.new(), RULES.duplicate(true)), body)
	add(made(LoamHealth.new(), {"name": "Health", "resistances": {"ice": 0.5}}), body)
	add(made(LoamPickup3D.new(), {"name": "Pickup", "item": "sword", "data": {"wear": 1}}), body)
	var scene = Props.packed(body)
	var copies = [scene.instantiate(), scene.instantiate()]
	copies[0].get_node("Sheet").stats["strength"] = 1
	copies[0].get_node("Health").resistances["ice"] = 1
	copies[0].get_node("Pickup").data.wear = 2
	check_equal(copies.map(func(it): return it.get_node("Sheet").get_value("strength")), [1.0, 13.0])
	check_equal(
		[copies[1].get_node("Health").resistances.ice, copies[1].get_node("Pickup").data.wear], [0.5, 1]
	)
	copies.map(func(it): it.free())


func test_mistakes_are_named_and_change_nothing():
	hero()
	var before = values()
	check_logs("no stat 'strenght'. Did you mean 'strength'?", sheet.add_modifier.bind("strenght", 1, "x"))
	check_logs("'melee' is a formula", sheet.set_base.bind("melee", 1))
	check_logs("finite", sheet.set_base.bind("vigour", NAN))
	check_logs("LoamStatSheet", sheet.add_modifier.bind("vigour", INF, "x"))
	sheet.formulas = {"max_health": "melee", "melee": "max_health"}
	check_logs("melee", sheet.get_value.bind("melee"))
	check_equal(values(), before)


func test_one_sources_modifiers_of_two_stats_are_one_stack():
	hero()
	for stat in ["strength", "vigour"]:
		sheet.add_modifier(stat, 1, "feast")
	check_equal(sheet.get_effects().map(func(it): return it.stacks), [1])
	sheet.add_modifier("vigour", 1, "feast", 0, LoamEffect.STACKING_STACK)
	check_equal(sheet.get_effects().map(func(it): return it.stacks), [2])
