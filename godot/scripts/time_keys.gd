extends Node
## Holding one key hurries the day, and holding another skips it. Neither works in turn-based play,
## or for a client.

const SKIPPED_SECONDS_A_SECOND := 2.0 * 3600.0
## A day passes in three minutes, and the villagers still walk it.
const HURRIED_RATE := 16.0


func _physics_process(delta: float) -> void:
	if not LoamClock.auto_advance or LoamNetwork.is_client():
		return
	LoamClock.time_scale = LoamClock.real_seconds(
		HURRIED_RATE if Input.is_action_pressed(&"hurry_time") else 1.0
	)
	if Input.is_action_pressed(&"skip_time"):
		LoamClock.advance(SKIPPED_SECONDS_A_SECOND * delta)


func _exit_tree() -> void:
	LoamClock.time_scale = LoamClock.real_seconds(1.0)
