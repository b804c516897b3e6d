extends "meadow.gd"
## The river, with the village beside it and the dungeon across the bridge.

const PLAN := "res://scenes/meat_plant.json"


# Before any child is ready, since the lamps read the plan.
func _enter_tree() -> void:
	super()
	var dungeon: LoamDungeon3D = $Dungeon
	dungeon.load_plan(PLAN)
