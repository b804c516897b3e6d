extends Node3D
## Mechs on patrol in formation, a flock of birds, and a crowd whose way changes as a gate slides.

const Stage := preload("stage.gd")
const Toys := preload("toys.gd")
const CAMPS: Array[Vector3] = [Vector3(0, 0, -2), Vector3(0, 0, 24)]
const GATE_SECONDS := 10.0
const AGENTS := 120

var _camp := 0
var _walking := 0

@onready var _stage: Stage = $Stage


func _ready() -> void:
	_stage.caption = "A formation, a flock and a flow field"
	Toys.add_lawn(self)
	_add_mechs()
	_add_birds()
	_add_wall()
	_add_crowd()


func _add_mechs() -> void:
	var steering := LoamSteering.mech()
	var leader := LoamCharacter3D.new()
	leader.steering = LoamSteering.mech()
	leader.steering.max_speed = 3.5
	var size := Vector3(2.6, 4.5, 1.8)
	Toys.add_box(self, leader, Vector3(-20.0, 2.5, -45.0), size, Toys.GOLD)
	leader.steer(
		LoamSteering.PATROL,
		[Vector3(25, 0, -55), Vector3(20, 0, -28), Vector3(-35, 0, -28), Vector3(-35, 0, -55)]
	)
	for index in 5:
		var mech := LoamCharacter3D.new()
		mech.steering = steering
		Toys.add_box(self, mech, leader.position + steering.get_spawn_offset(index), size, Toys.BLUE)
		mech.steer(LoamSteering.FORMATION, leader)


func _add_birds() -> void:
	var steering := LoamSteering.new()
	steering.max_speed = 9.0
	steering.turn_speed = PI
	steering.wander_radius = 6.0
	steering.separation = 1.5
	steering.alignment = 0.6
	steering.cohesion = 0.6
	for index in 40:
		var bird := LoamCharacter3D.new()
		bird.motion_mode = CharacterBody3D.MOTION_MODE_FLOATING
		bird.steering = steering
		var place := Vector3(-20.0 + index % 7 * 1.5, 9.0 + index % 3, index * 0.25)
		Toys.add_box(self, bird, place, Vector3(1.0, 0.12, 0.4), Color.WHITE_SMOKE)
		bird.steer(LoamSteering.PATROL, [Vector3(18, 12, -8), Vector3(-5, 16, -20), Vector3(-22, 8, 8)])


func _add_wall() -> void:
	for span: Vector2 in [Vector2(-34.0, -12.0), Vector2(-8.0, 8.0), Vector2(12.0, 34.0)]:
		var size := Vector3(span.y - span.x, 2.6, 1.0)
		Toys.add_box(self, StaticBody3D.new(), Vector3((span.x + span.y) / 2.0, 1.3, 10.0), size, Toys.STONE)
	var gate := AnimatableBody3D.new()
	Toys.add_box(self, gate, Vector3(10.0, 1.5, 10.0), Vector3(4.4, 3.0, 0.6), Toys.GOLD)
	var slide := create_tween().set_loops().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	for x: float in [-10.0, 10.0]:
		slide.tween_property(gate, ^"position:x", x, 3.0).set_delay(GATE_SECONDS).set_trans(Tween.TRANS_SINE)


func _add_crowd() -> void:
	var crowd := LoamCrowd3D.new()
	crowd.name = "Crowd"
	crowd.agent_radius = 0.4
	crowd.material = Toys.paint(Toys.RED)
	add_child(crowd)
	for index in AGENTS:
		crowd.add_agent(CAMPS[1] + Vector3.RIGHT.rotated(Vector3.UP, index * 2.4) * sqrt(index) * 0.7)
	crowd.agents_arrived.connect(func(ids: PackedInt64Array) -> void: _send_on(crowd, ids.size()))
	_send_on(crowd, 0)


func _send_on(crowd: LoamCrowd3D, arrivals: int) -> void:
	_walking -= arrivals
	if _walking == 0:
		_walking = AGENTS
		crowd.steer_agents(crowd.get_agent_ids(), LoamSteering.ARRIVE, CAMPS[_camp])
		_camp = 1 - _camp
