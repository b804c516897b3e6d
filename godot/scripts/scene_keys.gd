extends Node
## The number keys switch between the showcase's scenes, and Esc goes back to the title.

const Session := preload("game/session.gd")
const SCENES: Array[String] = [
	"walkers", "crossing", "steering", "house", "flyers", "guardpost", "vr", "playground", "canyon", "battle"
]
const HELP := (
	"1 characters · 2 crowd · 3 steering · 4 house · 5 flyers · 6 guard · 7 VR"
	+ " · 8 playground · 9 canyon · 0 battle · Esc title"
)


func _unhandled_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	var digit := key.physical_keycode - KEY_0 if key and key.pressed and not key.echo else -1
	if digit >= 0 and digit <= 9:
		# The 0 key is the last in its row.
		get_tree().change_scene_to_file("res://scenes/%s.tscn" % SCENES[digit - 1])
	elif event.is_action_pressed(&"ui_cancel"):
		Session.go_to_title(get_tree())
