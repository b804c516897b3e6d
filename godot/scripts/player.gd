extends "res://addons/loam/players/player.gd"
## Loam's ready-made player, with the sensitivity from the demo's settings.

const Settings := preload("game/settings.gd")


func _process(delta: float) -> void:
	look_sensitivity = Settings.sensitivity
	super(delta)
