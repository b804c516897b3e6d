extends RefCounted
## The sheets and effects of `baselines/sheets.gd`, as Loam's nodes.

const Stock := preload("baselines/sheets.gd")
const Ticks := preload("baselines/ticks.gd")
const STATS: Dictionary[String, float] = {"strength": 12, "agility": 10, "vigour": 10, "wits": 14, "armor": 0}

var totals := PackedFloat64Array()


## Await it. Returns the mean microseconds of a tick.
func run(tree: SceneTree, count: int) -> float:
	var holder := Node.new()
	var sheets: Array[LoamStatSheet] = []
	var effects := Stock.EFFECTS.map(_effect)
	for index in count:
		var body := Node.new()
		sheets.append(_sheet())
		body.add_child(sheets[-1])
		holder.add_child(body)
	tree.root.add_child(holder)
	totals.clear()
	await tree.process_frame
	for turn in Stock.STAGGER:
		for index in range(turn, count, Stock.STAGGER):
			sheets[index].set_base(&"mana", 0.0)
			for effect: LoamEffect in effects:
				sheets[index].apply_effect(effect)
		LoamClock.advance(LoamClock.real_seconds(1.0 / 60.0))
	var microseconds := 0.0
	for half in 2:
		LoamClock.paused = true
		var step := func() -> void: LoamClock.paused = false
		microseconds += await Ticks.mean_usec(tree, Stock.TICKS >> 1, step) / 2.0
		totals.append_array([0.0, 0.0])
		for sheet in sheets:
			totals[-2] += sheet.get_value(&"melee")
			totals[-1] += sheet.get_value(&"mana")
	holder.free()
	return microseconds


func _sheet() -> LoamStatSheet:
	var sheet := LoamStatSheet.new()
	sheet.stats = STATS
	sheet.formulas = {"melee": "2 * strength + agility", "max_health": "50 + 5 * vigour"}
	sheet.pools = {"mana": "10 * wits"}
	return sheet


func _effect(row: Array) -> LoamEffect:
	var effect := LoamEffect.new()
	var stat: String = STATS.keys()[row[0]]
	effect.id = stat
	effect.stat_adds = {stat: row[1]} if row[1] else {}
	effect.stat_multipliers = {stat: row[2]} if row[2] != 1.0 else {}
	effect.duration = row[3] / 60.0
	effect.pulse_changes = {"mana": row[4]} if row[4] else {}
	return effect
