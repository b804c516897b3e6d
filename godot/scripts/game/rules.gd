extends RefCounted
## What stats do. Every formula takes a stat's bonus, never its value.

const STATS: Array[String] = ["Muscle", "Tendons", "Fat", "Grey Matter", "Machine"]
const SPELL_COST := 10.0
const HEALTH_A_SECOND := 1.0
const MANA_A_SECOND := 2.0


static func describe(stat: String, value: int) -> String:
	var next := LoamStats.next_breakpoint(value)
	var line := "%s %d (%+d)" % [stat, value, LoamStats.bonus(value)]
	return line + (", next at %d" % next if next > 0 else ", the most")


static func cooldown(seconds: float, tendons: int) -> float:
	return seconds / (1.0 + 0.04 * tendons) if tendons >= 0 else seconds * (1.0 - 0.04 * tendons)


static func evasion(tendons: int) -> float:
	return maxf(0.015 * tendons, 0.0)


static func max_health(fat: int) -> float:
	return maxf(100.0 + 10.0 * fat, 10.0)


static func soak(fat: int) -> float:
	return clampf(0.015 * fat, 0.0, 0.75)


static func melee_damage(muscle: int) -> float:
	return maxf(18.0 + 3.0 * muscle, 1.0)


static func shot_damage(machine: int) -> float:
	return maxf(12.0 + 1.5 * machine, 1.0)


static func spell_damage(grey_matter: int) -> float:
	return maxf(24.0 + 2.0 * grey_matter, 1.0)


static func max_mana(grey_matter: int) -> float:
	return maxf(20.0 + 2.0 * grey_matter, 0.0)
