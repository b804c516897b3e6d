extends Label
## Shows the date, the time and the controls.

const SceneKeys := preload("scene_keys.gd")
const CONTROLS := "WASD walk · Shift run · Space jump · R hurry time · T skip time"


func _ready() -> void:
	GameClock.minute_changed.connect(_show_time)
	GameClock.time_set.connect(_show_time)
	_show_time()


func _show_time() -> void:
	text = "Day %d, %02d:%02d\n" % [GameClock.day, GameClock.hour, GameClock.minute]
	text += CONTROLS + "\n" + SceneKeys.HELP
