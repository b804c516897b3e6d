extends Control
## The save slots, with their pictures. Each button is named for its slot.

signal left

const Session := preload("../game/session.gd")

var _pick: Callable


func _ready() -> void:
	(%Back as Button).pressed.connect(left.emit)
	for button: Button in %List.get_children():
		button.pressed.connect(func() -> void: _pick.call(button.name))


func prepare(is_saving: bool, pick: Callable) -> void:
	_pick = pick
	(%Heading as Label).text = "Save" if is_saving else "Load"
	var saves := Session.list_saves()
	for button: Button in %List.get_children():
		var index := saves.find_custom(func(it: Dictionary) -> bool: return it.name == button.name)
		button.visible = button.name.begins_with("Slot") if is_saving else index >= 0
		button.icon = LoamSave.get_slot_picture(button.name)
		button.text = button.name
		if index >= 0 and saves[index].get("time"):
			var local: int = saves[index].time + 60 * Time.get_time_zone_from_system().bias
			var date := Time.get_datetime_string_from_unix_time(local, true).left(-3)
			button.text += "\n%s · %d min played" % [date, saves[index].play_time / 60.0]
