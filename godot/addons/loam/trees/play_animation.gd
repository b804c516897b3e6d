@tool
@icon("../icons/LoamBTPlayAnimation.svg")
class_name LoamBTPlayAnimation
extends "engine_leaf.gd"
## A behaviour tree leaf that plays an animation, and succeeds when it ends.
##
## It uses the [AnimationPlayer] that is its node, or the first one below that. It fails if something else
## plays another animation meanwhile. A looping animation succeeds at once.

## The name of the animation.
@export var animation := &"":
	set(value):
		animation = value
		update_configuration_warnings()
## The playback speed.
@export_range(0.05, 4.0, 0.05, "or_greater") var speed := 1.0
## The time to blend from the previous animation, in seconds. Below 0 it is the player's own.
@export_range(-1.0, 2.0, 0.05, "or_greater", "suffix:s") var blend := -1.0
## If false, the leaf succeeds as soon as the animation has started.
@export var wait := true

var _player: AnimationPlayer
var _has_ended := false


func _get_configuration_warnings() -> PackedStringArray:
	return [] if animation else ["Set Animation."]


# A tree that is loaded goes on without `_start`, so this starts the animation.
func _tick(_delta: float) -> int:
	if not is_instance_valid(_player):
		return _play()
	if not _has_ended and _player.current_animation == animation:
		return RUNNING
	var status := SUCCESS if _has_ended else FAILURE
	_interrupt()
	return status


func _interrupt() -> void:
	if is_instance_valid(_player):
		_player.animation_finished.disconnect(_note_end)
	_player = null
	_has_ended = false


func _play() -> int:
	var target := _target()
	var found := [target] + target.find_children("", "AnimationPlayer", true, false) if target else []
	var players := found.filter(func(it: Node) -> bool: return it is AnimationPlayer)
	var player: AnimationPlayer = players.pop_front()
	if not player or not player.has_animation(animation):
		return _fail("it finds no AnimationPlayer with the animation '%s'" % animation)
	var is_looping := player.get_animation(animation).loop_mode != Animation.LOOP_NONE
	if player.current_animation == animation and wait and not is_looping:
		player.stop(true)
	player.play(animation, blend, speed)
	if is_looping or not wait:
		return SUCCESS
	_player = player
	_player.animation_finished.connect(_note_end)
	return RUNNING


func _note_end(ended: StringName) -> void:
	_has_ended = _has_ended or ended == animation
