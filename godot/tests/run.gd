extends SceneTree
## Runs the tests in one folder, or those of them whose names hold FILTER.
##
##   godot --headless --path godot --fixed-fps 60 -s tests/run.gd -- engine [FILTER]

const Suite := preload("support/suite.gd")


func _initialize():
	Suite.run_and_quit(self)
