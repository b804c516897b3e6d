extends Node
## Plays effects, and fades between the ambience of the meadow and that of the plant.

const Synth := preload("synth.gd")
const FADE_SECONDS := 1.5

var is_indoors := false

## With no device there is nobody to hear, and Godot reports a sound that plays as it quits as a leak.
var _is_audible := AudioServer.get_driver_name() != "Dummy"
var _meadow: AudioStreamPlayer
var _plant: AudioStreamPlayer


func _ready() -> void:
	process_mode = PROCESS_MODE_ALWAYS
	_meadow = _add_player(&"meadow")
	_plant = _add_player(&"plant")
	_plant.volume_linear = 0.0
	get_viewport().gui_focus_changed.connect(_click.unbind(1))


func _process(delta: float) -> void:
	_plant.volume_linear = move_toward(_plant.volume_linear, float(is_indoors), delta / FADE_SECONDS)
	_meadow.volume_linear = 1.0 - minf(_plant.volume_linear, 1.0)


func play(sound: StringName) -> void:
	if _is_audible:
		var player := _add_player(sound)
		player.finished.connect(player.queue_free)


func play_at(sound: StringName, point: Vector3) -> void:
	if _is_audible:
		var player := AudioStreamPlayer3D.new()
		player.stream = Synth.sound(sound)
		player.position = point
		player.pitch_scale = randf_range(0.9, 1.1)
		player.autoplay = true
		player.finished.connect(player.queue_free)
		add_child(player)


func _add_player(sound: StringName) -> AudioStreamPlayer:
	var player := AudioStreamPlayer.new()
	player.stream = Synth.sound(sound)
	player.autoplay = _is_audible
	add_child(player)
	return player


func _click() -> void:
	play(&"click")
