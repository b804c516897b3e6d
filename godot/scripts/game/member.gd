extends Node
## One of the party: a cut, what it wears, and its health, MP and recovery. All waits are on the clock.

const Cut := preload("cut.gd")
const Gear := preload("gear.gd")
const Rules := preload("rules.gd")
const Session := preload("session.gd")
const RESPAWN_SECONDS := 30.0

## In the party, from 0.
@export var place := 0
## Every wearer of an inventory goes by a name, and a member's is its node's.
@export var inventory: LoamInventory

var cut_id := "shank":
	set(value):
		cut_id = value if value in Cut.IDS else cut_id
		cut = load(Cut.path_of(cut_id))
var cut: Cut
var mana := 0.0
var recovery := LoamCooldown.new()
var respawn := LoamCooldown.new()

@onready var health: LoamHealth = $Health


func _ready() -> void:
	cut_id = Session.cuts[place]
	fit_health()
	mana = max_mana()
	LoamClock.advanced.connect(_pass_time)
	health.died.connect(func() -> void: respawn.start(LoamClock.real_seconds(RESPAWN_SECONDS)))


func stat(stat_name: String) -> int:
	var value := cut.stats[stat_name]
	for item: StringName in inventory.get_equipment(name).values():
		var gear := inventory.get_catalog_item(item) as Gear
		value += gear.boosts.get(stat_name, 0) if gear else 0
	return value


func bonus(stat_name: String) -> int:
	return LoamStats.bonus(stat(stat_name))


func max_mana() -> float:
	return Rules.max_mana(bonus("Grey Matter")) if cut.is_caster else 0.0


func can_act() -> bool:
	return not health.is_dead() and recovery.is_ready()


func seconds_for(base: float) -> float:
	return Rules.cooldown(base, bonus("Tendons"))


func recover_from(base: float) -> void:
	recovery.start(LoamClock.real_seconds(seconds_for(base)))


## For when its equipment has changed.
func fit_health() -> void:
	health.max_health = Rules.max_health(bonus("Fat"))


func _pass_time(game_seconds: float) -> void:
	var seconds := game_seconds / LoamClock.real_seconds(1.0)
	if not health.is_dead():
		health.heal(Rules.HEALTH_A_SECOND * seconds)
		mana = minf(mana + Rules.MANA_A_SECOND * seconds, max_mana())
	elif respawn.is_ready():
		health.health = health.max_health / 2.0
