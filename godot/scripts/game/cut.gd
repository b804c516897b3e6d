extends Resource
## A class of party member.

const IDS: Array[String] = ["shank", "brisket", "sweetbread", "offal"]

@export var title := ""
@export_multiline var blurb := ""
@export var colour := Color.WHITE
@export var stats: Dictionary[String, float] = {}
@export var is_caster := false


static func path_of(id: String) -> String:
	return "res://data/cuts/%s.tres" % id


static func describe(stat: String, value: int) -> String:
	var next := LoamStats.next_breakpoint(value)
	var line := "%s %d (%+d)" % [stat.capitalize(), value, LoamStats.bonus(value)]
	return line + (", next at %d" % next if next > 0 else ", the most")
