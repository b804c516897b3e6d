extends Node
## Plays effects, and fades between the ambience of the meadow and that of the plant.

const Synth := preload("synth.gd")
const FADE_SECONDS := 1.5

var is_indoors := false

var _meadow: AudioStreamPlayer
var _plant: AudioStreamPlayer


func _ready() -> void:
	process_mode = PROCESS_MODE_ALWAYS
	_meadow = play(&"meadow")
	_plant = play(&"plant")
	_plant.volume_linear = 0.0
	get_viewport().gui_focus_changed.connect(_click.unbind(1))


func _process(delta: float) -> void:
	_plant.volume_linear = move_toward(_plant.volume_linear, float(is_indoors), delta / FADE_SECONDS)
	_meadow.volume_linear = 1.0 - minf(_plant.volume_linear, 1.0)


func play(sound: StringName) -> AudioStreamPlayer:
	var player := AudioStreamPlayer.new()
	player.stream = Synth.sound(sound)
	player.autoplay = _is_audible()
	player.finished.connect(player.queue_free)
	add_child(player)
	return player


func play_at(sound: StringName, point: Vector3) -> void:
	var player := AudioStreamPlayer3D.new()
	player.stream = Synth.sound(sound)
	player.position = point
	player.pitch_scale = randf_range(0.9, 1.1)
	player.autoplay = _is_audible()
	player.finished.connect(player.queue_free)
	add_child(player)


func _click() -> void:
	play(&"click")


# Godot reports a sound that is still playing when it quits as a leak.
func _is_audible() -> bool:
	return AudioServer.get_driver_name() != "Dummy"
