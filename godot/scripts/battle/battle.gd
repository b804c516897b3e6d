extends Node3D
## Two animated armies meet at the gaps in an old wall. Each soldier who falls is replaced at the rear.

const Soldier := preload("soldier.gd")
const Spoils := preload("spoils.gd")
const Stage := preload("../stage.gd")
const Toys := preload("../toys.gd")
const TINTS: Array[Color] = [Color(1.0, 0.42, 0.34), Color(0.42, 0.62, 1.0)]
const FILES := 80
const RANKS := 25
const SPACING := 1.6
const REAR := 48.0
const SIGHT := 5.0
const REACH := 1.6
## Each soldier decides what to do once in this many ticks.
const TURNS := 50

var _army := LoamCrowd3D.new()
var _tick := 0
var _fallen := 0
## The entity of the soldier whose blow is being dealt.
var _striker := -1

@onready var _entities: LoamEntities = $Entities
@onready var _spoils: Spoils = $Entities/Spoils
@onready var _stage: Stage = $Stage


func _ready() -> void:
	Toys.add_lawn(self)
	for piece in range(-4, 5):
		var size := Vector3(1.2, 1.6 + 0.5 * (piece % 2), 7.0)
		var place := Vector3(0.0, size.y / 2.0, piece * 16.0 + 8.0)
		Toys.add_box(self, StaticBody3D.new(), place, size, Toys.STONE)
	_army.name = "Army"
	_army.scene = Soldier.build()
	_army.agent_radius = 0.4
	_army.max_speed = 2.6
	_army.max_health = 100.0
	_army.agent_died.connect(_replace)
	add_child(_army)
	for index in 2 * FILES * RANKS:
		@warning_ignore("integer_division")
		var slot := Vector3(index / 2 % RANKS, 0.0, index / (2 * RANKS) - FILES / 2.0) * SPACING
		_enlist(1 + index % 2, slot + Vector3(8.0 + randf() * 0.6, 0.0, randf() * 0.6))


func _physics_process(_delta: float) -> void:
	_tick += 1
	var ids := _army.get_agent_ids()
	for index in range(_tick % TURNS, ids.size(), TURNS):
		if _army.has_agent(ids[index]):
			_decide(ids[index])
	var counts := [ids.size(), _fallen, _entities.query([&"spoil"]).size()]
	_stage.caption = "%d animated soldiers · %d have fallen · %d coins lie about" % counts


## `place` is on the blue side, and is mirrored for the red.
func _enlist(team: int, place: Vector3) -> void:
	var id := _army.add_agent(place * Vector3(2 * team - 3, 1.0, 1.0))
	_entities.bind_agent(_entities.spawn({&"soldier": {}}), _army, id)
	_army.set_agent_team(id, team)
	_army.set_agent_tint(id, TINTS[team - 1].lerp(Color.WHITE, randf() * 0.2))
	_advance(id)


func _advance(id: int) -> void:
	var line := roundf(_army.get_agent_position(id).z / 8.0) * 8.0
	_army.set_agent_goal(id, Vector3(REAR * (3 - 2 * _army.get_agent_team(id)), 0.0, line))


func _decide(id: int) -> void:
	var here := _army.get_agent_position(id)
	var enemy := _army.get_nearest_agent(here, SIGHT, _army.get_agent_team(id))
	if enemy < 0:
		_advance(id)
		return
	var there := _army.get_agent_position(enemy)
	_army.set_agent_goal(id, there)
	if here.distance_to(there) < REACH:
		_army.play_agent_animation(id, &"strike")
		_striker = _entities.find_entity(_army, id)
		_army.damage_agent(enemy, randf_range(10.0, 30.0))


func _replace(_id: int, place: Vector3) -> void:
	_fallen += 1
	_spoils.drop(place, _striker)
	_enlist(1 + _fallen % 2, Vector3(REAR + randf() * 8.0, 0.0, (randf() - 0.5) * FILES * SPACING))
