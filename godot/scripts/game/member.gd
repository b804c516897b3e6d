extends Node
## One of the party: a cut, with its recovery and its return from the dead. Its sheet holds the rules.

const Cut := preload("cut.gd")
const Session := preload("session.gd")
const RESPAWN_SECONDS := 30.0

## In the party, from 0.
@export var place := 0
## It is stored so that the server's world has it.
@export_storage var cut: Cut

var cut_id := "shank":
	set(value):
		cut_id = value if value in Cut.IDS else cut_id
		cut = load(Cut.path_of(cut_id))
		($Sheet as LoamStatSheet).stats = cut.stats
var recovery := LoamCooldown.new()
var respawn := LoamCooldown.new()

@onready var health: LoamHealth = $Health
@onready var sheet: LoamStatSheet = $Sheet


func _enter_tree() -> void:
	cut_id = Session.cuts[place]


func _ready() -> void:
	LoamClock.advanced.connect(_rise_if_due.unbind(1))
	health.died.connect(func() -> void: respawn.start(LoamClock.real_seconds(RESPAWN_SECONDS)))


## Starts to recover from a melee attack, a shot or a spell, and returns its damage.
func act(attack: String) -> float:
	recovery.start(LoamClock.real_seconds(sheet.get_value(attack + "_seconds")))
	return sheet.get_value(attack + "_damage")


func _rise_if_due() -> void:
	if health.is_dead() and respawn.is_ready():
		health.revive(0.5)
		health.make_invulnerable(2.0)
