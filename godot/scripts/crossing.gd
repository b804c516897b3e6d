extends Node3D
## Two crowds walk through each other and back again. N changes how many there are.

const Stage := preload("stage.gd")
const Toys := preload("toys.gd")
const COUNTS: Array[int] = [10_000, 100_000, 1_000]
const RANKS := 10
const SPACING := 2.0
const TRAVEL := (RANKS + 1) * SPACING

var _count_index := 0
var _crowds: Array[LoamCrowd3D] = []
## For each crowd, where its agents go next.
var _returns: Array[PackedVector3Array] = [[], []]
var _walking := 0

@onready var _stage: Stage = $Stage


func _ready() -> void:
	Toys.add_lawn(self)
	for colour: Color in [Toys.RED, Toys.BLUE]:
		var crowd := LoamCrowd3D.new()
		crowd.material = Toys.paint(colour)
		crowd.agents_arrived.connect(_count_arrivals)
		add_child(crowd)
		_crowds.append(crowd)
	_line_up()


func _unhandled_key_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if key.pressed and not key.echo and key.keycode == KEY_N:
		_count_index = (_count_index + 1) % COUNTS.size()
		_line_up()


func _line_up() -> void:
	var count := COUNTS[_count_index]
	_stage.caption = "%d agents (N changes that)" % count
	for side in 2:
		var sign_x := side * 2.0 - 1.0
		var starts := PackedVector3Array()
		for file in roundi(count / (2.0 * RANKS)):
			for rank in RANKS:
				var jitter := Vector3(randf_range(-0.4, 0.4), 0.0, randf_range(-0.4, 0.4))
				starts.append(Vector3(sign_x * (rank + 1), 0.0, 12 - file) * SPACING + jitter)
		_crowds[side].clear()
		_crowds[side].add_agents(starts)
		_returns[side] = Transform3D(Basis.IDENTITY, Vector3.LEFT * sign_x * TRAVEL) * starts
	_set_off()


func _set_off() -> void:
	_walking = COUNTS[_count_index]
	for side in 2:
		var crowd := _crowds[side]
		crowd.set_agent_goals(crowd.get_agent_ids(), _returns[side])
		_returns[side] = (
			Transform3D(Basis.IDENTITY, Vector3.LEFT * signf(_returns[side][0].x) * TRAVEL) * _returns[side]
		)


func _count_arrivals(ids: PackedInt64Array) -> void:
	_walking -= ids.size()
	if _walking == 0:
		_set_off()
