extends Node
## Turn-based play, on the same clock. It stands still until the party attacks, waits or has walked far
## enough, and then jumps by one turn. Bodies are given a moment to walk that turn's distance. It is the
## host's party that counts.

const Attacks := preload("attacks.gd")
const TURN_SECONDS := 1.0
const METRES_A_TURN := 4.5
## How much faster than life a turn is walked.
const PLAYBACK_RATE := 4.0

@export var attacks: Attacks

## Since the last turn, in metres.
var walked := 0.0
## The ticks left of walking it.
var playback := 0


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"turn_based") and not LoamNetwork.is_client():
		LoamClock.auto_advance = not LoamClock.auto_advance
		walked = 0.0
		_hold()


func _physics_process(delta: float) -> void:
	if LoamClock.auto_advance or LoamNetwork.is_client():
		return
	walked += attacks.party.velocity.slide(Vector3.UP).length() * delta
	if playback > 0:
		playback -= 1
		if playback == 0:
			_hold()
	elif Input.is_action_pressed(&"attack"):
		attacks.attack()
		_jump()
	elif Input.is_action_pressed(&"wait") or walked >= METRES_A_TURN:
		_jump()


func _jump() -> void:
	walked = maxf(walked - METRES_A_TURN, 0.0)
	playback = roundi(TURN_SECONDS / PLAYBACK_RATE * Engine.physics_ticks_per_second)
	LoamClock.paused = false
	LoamClock.time_scale = LoamClock.real_seconds(PLAYBACK_RATE)
	LoamClock.advance(LoamClock.real_seconds(TURN_SECONDS))


func _hold() -> void:
	playback = 0
	LoamClock.paused = not LoamClock.auto_advance
	LoamClock.time_scale = LoamClock.real_seconds(1.0)
