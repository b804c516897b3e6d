extends Node3D
## The VR demo's rules: flyers and pickups come back after a while, and a wrecked ship starts again.

const Raider := preload("raider.gd")
const Session := preload("../game/session.gd")
const Ship := preload("ship.gd")
const Sounds := preload("../game/sounds.gd")
const RAIDER := preload("res://scenes/vr/raider.tscn")
const SPARKS := preload("res://scenes/game/sparks.tscn")
const RETURN_SECONDS := 20.0
const WITH_HEADSET := """Left stick: push to aim, roll to face, let go to teleport
Right stick: turn  ·  Grip: swap hands  ·  Trigger: fire"""
const WITHOUT := """Click to look  ·  Left button: fire  ·  Z, X: turn  ·  G: swap hands
Hold the right button to aim a teleport, with WASD for the facing
WASD and the wheel fly the ship  ·  Esc: title"""

var score := 0:
	set(value):
		score = value
		_scoreboard.text = "Flyers downed: %d" % score

@onready var _rig: LoamXRRig3D = $Rig
@onready var _start := _rig.global_transform
@onready var _ship: Ship = $Ship
@onready var _sounds: Sounds = $Sounds
@onready var _scoreboard: Label3D = $Scoreboard
@onready var _sign: Label3D = $Sign


func _ready() -> void:
	Session.start_morning()
	_sign.text = WITH_HEADSET if _rig.has_headset() else WITHOUT
	_ship.health.died.connect(_wreck)
	for post: Marker3D in $Posts.get_children():
		_add_raider(post)
	for pickup: LoamPickup3D in $Pickups.get_children():
		_restock(pickup)


func _add_raider(post: Marker3D) -> void:
	var raider: Raider = RAIDER.instantiate()
	raider.shots = $EnemyShots
	post.add_child(raider)
	(raider.get_node(^"Health") as LoamHealth).died.connect(_down.bind(raider, post))


func _down(raider: Raider, post: Marker3D) -> void:
	score += 1
	_sounds.play_at(&"death", raider.global_position)
	raider.queue_free()
	_later(_add_raider.bind(post))


func _restock(pickup: LoamPickup3D) -> void:
	var spare := PackedScene.new()
	for part in pickup.get_children():
		part.owner = pickup
	spare.pack(pickup)
	pickup.collected.connect(_collected.bind(spare).unbind(1))


func _collected(spare: PackedScene) -> void:
	_sounds.play(&"pickup")
	_later(_put_back.bind(spare))


func _put_back(spare: PackedScene) -> void:
	var pickup: LoamPickup3D = spare.instantiate()
	$Pickups.add_child(pickup)
	_restock(pickup)


func _later(action: Callable) -> void:
	LoamClock.alarm_in(LoamClock.real_seconds(RETURN_SECONDS)).rang.connect(action)


func _spark(_target: Object, point: Vector3, _normal: Vector3, _damage: float, _shooter: Object) -> void:
	var sparks: CPUParticles3D = SPARKS.instantiate()
	sparks.position = point
	sparks.finished.connect(sparks.queue_free)
	add_child(sparks)
	sparks.emitting = true


func _wreck() -> void:
	_sounds.play(&"death")
	_rig.fade_to(_start.origin, -_start.basis.z)


func _repair() -> void:
	if _ship.health.is_dead():
		score = 0
		_ship.weapon = &"blaster"
		_ship.health.health = _ship.health.max_health
