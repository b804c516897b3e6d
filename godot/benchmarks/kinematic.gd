extends "baselines/characters.gd"
## The least that moving nodes can cost: the baseline's bodies, only put somewhere new on each tick.


func _step() -> void:
	for i in _bodies.size():
		_bodies[i].global_position += _walks[i] / 60.0
