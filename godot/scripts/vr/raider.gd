extends "../flyer.gd"
## A flyer whose shots take time to arrive, so that a quick hand can dodge them.

const SHOT_SPEED := 7.0

var shots: LoamProjectiles3D


func _try_ranged(target: Node3D, amount: float) -> bool:
	var way := global_position.direction_to(target.global_position)
	shots.fire(global_position + way * 0.5, way * SHOT_SPEED, 30.0, amount, self)
	return true


func _show_shot(_action: int, _target: Node3D) -> void:
	pass
