extends Node
## Starts `run.gd` in an exported game, which ignores `-s` but takes an autoload from an `override.cfg`.


func _ready():
	get_tree().set_script(preload("run.gd"))
	get_tree()._initialize.call_deferred()
