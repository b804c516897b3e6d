extends SceneTree
## Starts as a project with an autoload named GameClock would.


func _init():
	ProjectSettings.set_setting("autoload/GameClock", "*res://tests/programs/autoload.tscn")


func _initialize():
	await process_frame
	quit()
