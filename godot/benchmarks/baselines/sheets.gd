extends RefCounted
## Character sheets in GDScript, with the rules of `../sheets.gd`.
##
## It is tuned: one loop runs every sheet, stats are packed arrays, a sheet is skipped until something in it
## is due, and values are worked out again only after a change. Times are whole ticks.

enum { STRENGTH, AGILITY, VIGOUR, WITS, ARMOR }

const Ticks := preload("ticks.gd")
## The stat that each effect changes, what it adds and multiplies by, its ticks, and the mana of each pulse.
const EFFECTS: Array[Array] = [
	[STRENGTH, 4.0, 1.0, 480, 0.0],
	[AGILITY, 0.0, 1.5, 600, 0.0],
	[ARMOR, 5.0, 1.0, 720, 0.0],
	[WITS, 2.0, 1.0, 840, 2.0],
	[VIGOUR, -1.0, 1.0, 960, -1.0],
]
const PERIOD := 60
## Effects start on this many different ticks, and are then timed for `TICKS`.
const STAGGER := 60
const TICKS := 960

## The sums of melee damage and of mana, part of the way and at the end.
var totals := PackedFloat64Array()

var _sheets: Array[Sheet] = []
var _due := PackedInt32Array()
var _tick := 0


class Active:
	var stat: int
	var add: float
	var factor: float
	var ends: int
	var mana: float
	var next_pulse: int


class Sheet:
	signal changed
	signal effect_removed(effect: Active)

	var bases := PackedFloat64Array([12.0, 10.0, 10.0, 14.0, 0.0])
	var values := bases.duplicate()
	var effects: Array[Active] = []
	var melee := 0.0
	var max_health := 0.0
	var max_mana := 0.0
	var mana := 0.0

	func recompute() -> void:
		values = bases.duplicate()
		for effect in effects:
			values[effect.stat] += effect.add
		for effect in effects:
			values[effect.stat] *= effect.factor
		melee = 2.0 * values[STRENGTH] + values[AGILITY]
		max_health = 50.0 + 5.0 * values[VIGOUR]
		max_mana = 10.0 * values[WITS]

	## Returns the next tick on which something is due.
	func run(now: int) -> int:
		var due := 1 << 30
		var ended: Active
		for effect in effects:
			if effect.next_pulse <= now:
				effect.next_pulse += PERIOD
				mana = clampf(mana + effect.mana, 0.0, max_mana)
			if effect.ends <= now:
				ended = effect
			else:
				due = mini(due, mini(effect.ends, effect.next_pulse))
		if ended:
			effects.erase(ended)
			recompute()
			effect_removed.emit(ended)
		changed.emit()
		return due


## Await it. Returns the mean microseconds of a tick.
func run(tree: SceneTree, count: int) -> float:
	_sheets.assign(range(count).map(func(_index: int) -> Sheet: return Sheet.new()))
	_due.resize(count)
	_due.fill(1 << 30)
	totals.clear()
	for turn in STAGGER:
		for index in range(turn, count, STAGGER):
			_afflict(index)
		_step()
	var microseconds := 0.0
	for half in 2:
		microseconds += await Ticks.mean_usec(tree, TICKS >> 1, _step) / 2.0
		totals.append_array([0.0, 0.0])
		for sheet in _sheets:
			totals[-2] += sheet.melee
			totals[-1] += sheet.mana
	_sheets.clear()
	return microseconds


func _afflict(index: int) -> void:
	for row in EFFECTS:
		var effect := Active.new()
		effect.stat = row[0]
		effect.add = row[1]
		effect.factor = row[2]
		effect.ends = _tick + row[3]
		effect.mana = row[4]
		effect.next_pulse = _tick + PERIOD if effect.mana else 1 << 30
		_sheets[index].effects.append(effect)
	_sheets[index].recompute()
	_due[index] = _tick + PERIOD


func _step() -> void:
	_tick += 1
	for index in _due.size():
		if _due[index] <= _tick:
			_due[index] = _sheets[index].run(_tick)
