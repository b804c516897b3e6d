extends LoamCharacter3D
## Something to hunt. It runs from point to point, rests at each, and flashes when it is hit.

const Figure := preload("figure.gd")

@export var route: Array[Vector3] = []
@export var rest_seconds := 2.5

var damage_taken := 0.0

var _leg := 0

@onready var _figure: Figure = $Figure
@onready var _colour := _figure.colour


func _ready() -> void:
	arrived.connect(func() -> void: create_tween().tween_callback(_run_on).set_delay(rest_seconds))
	_run_on()


func take_damage(amount: float) -> void:
	damage_taken += amount
	create_tween().tween_property(_figure, ^"colour", _colour, 0.4).from(Color.WHITE)


func _run_on() -> void:
	steer(LoamSteering.ARRIVE, route[_leg % route.size()])
	_leg += 1
