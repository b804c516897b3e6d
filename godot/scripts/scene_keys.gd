extends Node
## The number keys switch between the demo's scenes.

const SCENES: Array[String] = ["demo", "walkers", "crossing", "steering", "house"]
const HELP := "1 meadow · 2 a thousand characters · 3 a crowd of ten thousand · 4 steering · 5 house"


func _unhandled_key_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	var index := key.physical_keycode - KEY_1
	if key.pressed and not key.echo and index >= 0 and index < SCENES.size():
		get_tree().change_scene_to_file("res://scenes/%s.tscn" % SCENES[index])
