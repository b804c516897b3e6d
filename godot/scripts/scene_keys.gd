extends Node
## The number keys switch between the demo's scenes.

const SCENES: Array[String] = ["demo", "walkers", "crossing", "steering", "house", "flyers", "guardpost"]
const HELP := "1 village · 2 characters · 3 crowd · 4 steering · 5 house · 6 flyers · 7 guard"


func _unhandled_key_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	var index := key.physical_keycode - KEY_1
	if key.pressed and not key.echo and index >= 0 and index < SCENES.size():
		get_tree().change_scene_to_file("res://scenes/%s.tscn" % SCENES[index])
