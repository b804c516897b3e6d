extends Resource
## A class of party member.

const IDS: Array[String] = ["shank", "brisket", "sweetbread", "offal"]

@export var title := ""
@export_multiline var blurb := ""
@export var colour := Color.WHITE
@export var stats: Dictionary[String, int] = {}
@export var is_caster := false
## How long each action takes to recover from, before Tendons.
@export var melee_seconds := 2.0
@export var shot_seconds := 1.6
@export var spell_seconds := 2.4


static func path_of(id: String) -> String:
	return "res://data/cuts/%s.tres" % id
