extends LoamDungeon3D
## The meat plant.

const PLAN := "res://scenes/meat_plant.json"


# Before any child is ready, since the lamps read the plan.
func _enter_tree() -> void:
	load_plan(PLAN)


## Whether a global position is in one of its rooms.
func holds(point: Vector3) -> bool:
	var place := to_local(point)
	var is_in := func(room: LoamDungeonRoom) -> bool:
		var area := Rect2(room.x[0], room.z[0], room.x[1] - room.x[0], room.z[1] - room.z[0])
		return area.grow(1.0).has_point(Vector2(place.x, place.z))
	return plan.rooms.any(is_in)
