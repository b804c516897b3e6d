extends Resource
## A kind of monster.

@export var title := ""
@export var health := 150.0
@export var look: PackedScene
## Of its capsule, in metres.
@export var radius := 0.5
@export var height := 1.4
@export var speed := 3.0
@export var flies := false
@export var style: LoamFightingStyle
@export var loot: LoamLootTable
## At 0 it stays dead.
@export var respawn_seconds := 180.0
