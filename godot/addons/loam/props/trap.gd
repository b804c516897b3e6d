@tool
extends Area3D
## The base class of traps. The simulation detects the bodies inside a trap, including a `LoamCharacter3D`
## that passed through between two ticks.


# Unlike `_ready`, this is not replaced by a script that extends the trap.
func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE:
		_fit()
		if not Engine.is_editor_hint():
			_start()
	elif what == NOTIFICATION_PREDELETE:
		LoamSimulation._forget(self)


## Sizes the parts.
func _fit() -> void:
	pass


func _start() -> void:
	LoamSimulation._set_trigger(self, true, 0.0, "")


func _loam_touched(_bodies: PackedInt64Array) -> void:
	pass


func _loam_entered(_body: Node3D) -> void:
	pass
