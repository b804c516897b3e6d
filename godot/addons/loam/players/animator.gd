extends RefCounted
## Plays a model's animations to match how a character moves.

## For each state, the words to look for in an animation's name, best first.
const _WORDS: Dictionary[StringName, Array] = {
	&"idle": ["idle", "stand"],
	&"walk": ["walk", "run", "jog"],
	&"run": ["run", "sprint", "jog", "walk"],
	&"jump": ["jump", "fall", "idle"],
	&"fall": ["fall", "jump", "idle"],
	&"swim": ["swim", "walk", "run"],
	&"crouch": ["crouch", "sneak"],
	&"climb": ["climb", "walk", "run"],
}
const _BLEND_SECONDS := 0.15

var _player: AnimationPlayer
var _names: Dictionary[StringName, StringName] = {}


## `chosen` names the animation for any state. The others are guessed.
func _init(player: AnimationPlayer, chosen: Dictionary[StringName, StringName]) -> void:
	_player = player
	for state in chosen:
		if state not in _WORDS:
			push_error("'%s' is not one of the player's animation states: %s." % [state, _WORDS.keys()])
		elif not player.has_animation(chosen[state]):
			push_error("The player's model has no animation named '%s'." % chosen[state])
	for state in _WORDS:
		var given: StringName = chosen.get(state, &"")
		_names[state] = given if player.has_animation(given) else _guess(_WORDS[state])
		# Imported animations do not loop by default. A leap holds its last pose, and a pose for the air loops.
		var clip := String(_names[state])
		var is_leap: bool = (
			clip == _names.get(&"jump") and not (clip.containsn("idle") or clip.containsn("fall"))
		)
		if clip and not is_leap:
			player.get_animation(_names[state]).loop_mode = Animation.LOOP_LINEAR
	if _names[&"idle"]:
		player.play(_names[&"idle"])


func update(body: LoamCharacter3D, walk_speed: float, run_speed: float) -> void:
	var speed := body.velocity.slide(Vector3.UP).length()
	match body.get_movement_mode():
		LoamCharacter3D.MOVEMENT_SWIMMING:
			_play(&"swim", clampf(body.velocity.length() / walk_speed, 0.4, 1.0))
		LoamCharacter3D.MOVEMENT_CLIMBING:
			_play(&"climb", minf(body.velocity.length() / 2.0, 1.0))
		LoamCharacter3D.MOVEMENT_AIRBORNE:
			# A step down is no fall.
			if body.velocity.y > 0.0 or body.velocity.y < -2.0:
				_play(&"jump" if body.velocity.y > 0.0 else &"fall", 1.0)
		_ when body.get_crouch_depth() > 0.0 and _names[&"crouch"]:
			_play(&"crouch", minf(2.0 * speed / walk_speed, 1.0))
		_ when speed > lerpf(walk_speed, run_speed, 0.2):
			_play(&"run", speed / run_speed)
		_ when speed > 0.1:
			_play(&"walk", maxf(speed / walk_speed, 0.4))
		_:
			_play(&"idle", 1.0)


## An animation that a script has started, such as an attack, plays to its end.
func _play(state: StringName, rate: float) -> void:
	var is_own := not _player.is_playing() or _names.find_key(_player.current_animation) != null
	var is_looped := not is_own and _player.get_animation(_player.current_animation).loop_mode
	_player.speed_scale = rate if is_own else 1.0
	if (is_own or is_looped) and _names[state] and _player.assigned_animation != _names[state]:
		_player.play(_names[state], _BLEND_SECONDS)


## The shortest name that has a word is usually the plain form of that move.
func _guess(words: Array) -> StringName:
	for word: String in words:
		var best := ""
		for clip in _player.get_animation_list():
			if clip.containsn(word) and (not best or clip.length() < best.length()):
				best = clip
		if best:
			return best
	return &""
