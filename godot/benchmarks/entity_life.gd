extends SceneTree
## The whole life of some entities, in a process of its own so that their memory can be told. It prints JSON.
##
##   godot --headless --path godot -s benchmarks/entity_life.gd -- COUNT

const Bodies := preload("bodies.gd")
const Entities := preload("entities.gd")


func _initialize() -> void:
	var cost := Entities.new(OS.get_cmdline_user_args()[0].to_int()).whole_life(Bodies.resident_bytes)
	print(JSON.stringify({"tick": cost.x, "bytes": cost.y, "set_up": 0, "lost": 0}))
	quit()
