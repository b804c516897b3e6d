extends Node
## The keys of the number row switch between the showcase's scenes, and Esc goes back to the title.
## A touch screen has buttons for the next scene and for the title.

const Session := preload("game/session.gd")
const SCENES: Array[String] = [
	"walkers",
	"crossing",
	"steering",
	"house",
	"flyers",
	"guardpost",
	"vr",
	"playground",
	"canyon",
	"battle",
	"crawl"
]
const KEYS: Array[Key] = [KEY_1, KEY_2, KEY_3, KEY_4, KEY_5, KEY_6, KEY_7, KEY_8, KEY_9, KEY_0, KEY_MINUS]
const HELP := (
	"1 characters · 2 crowd · 3 steering · 4 house · 5 flyers · 6 guard · 7 VR"
	+ " · 8 playground · 9 canyon · 0 battle · - dungeon · Esc title"
)


func _ready() -> void:
	var touch := LoamTouchControls.new()
	touch.action_prefix = ""
	touch.menu_buttons = {&"ui_cancel": "Title", &"ui_page_down": "Next"}
	add_child(touch)


func _unhandled_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	var index := KEYS.find(key.physical_keycode) if key and key.pressed and not key.echo else -1
	if event.is_action_pressed(&"ui_page_down"):
		index = (
			(SCENES.find(get_tree().current_scene.scene_file_path.get_file().get_basename()) + 1)
			% SCENES.size()
		)
	if index >= 0:
		get_tree().change_scene_to_file("res://scenes/%s.tscn" % SCENES[index])
	elif event.is_action_pressed(&"ui_cancel"):
		Session.go_to_title(get_tree())
