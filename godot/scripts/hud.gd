extends Label
## Shows the date, the time and the controls.

const SceneKeys := preload("scene_keys.gd")
const CONTROLS := "WASD walk · Shift run · Space jump · R hurry time · T skip time"


func _ready() -> void:
	LoamClock.minute_changed.connect(_show_time)
	LoamClock.time_set.connect(_show_time)
	_show_time()


func _show_time() -> void:
	text = "Day %d, %02d:%02d\n" % [LoamClock.day, LoamClock.hour, LoamClock.minute]
	text += CONTROLS + "\n" + SceneKeys.HELP
