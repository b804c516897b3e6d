extends Node3D
## Lets the player talk to a villager who is near.

const Villager := preload("villager.gd")
const EARSHOT := 3.5


func _unhandled_input(event: InputEvent) -> void:
	if not event.is_action_pressed(&"talk"):
		return
	var player: Node3D = get_tree().get_first_node_in_group(&"player")
	for child in get_children():
		var villager := child as Villager
		if villager and villager.routine.is_talking():
			villager.routine.end_talk()
		elif villager and villager.global_position.distance_to(player.global_position) < EARSHOT:
			villager.greet(player)
