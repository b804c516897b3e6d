extends Node3D
## `LoamBrain3D` with no body, as one would write it with care in GDScript. It has the same
## economies: a look on every sixth tick, the cheap tests first, one shared query, and no work between an idle
## brain's looks.

signal state_changed(state: State, previous: State)
signal acted(target: Node3D)

enum State { IDLE, CHASING, SEARCHING, ATTACKING, EVADING, RETURNING }

const LOOK_TICKS := 6

static var _query := PhysicsRayQueryParameters3D.new()

var target: Node3D
var sight_distance := 18.0
var cosine := cos(deg_to_rad(70.0))
var attention_span := 8.0
var leash_distance := 32.0
var evade_seconds := 0.8
var melee_range := 2.0
var melee_cooldown := 1.0
var phase := 0
var state := State.IDLE
var last_seen := Vector3.ZERO

var _sees := false
var _since := 0.0
var _struck := -INF

@onready var _home := global_position
@onready var _space := get_world_3d().direct_space_state


func think(tick: int, now: float) -> void:
	var is_due := (tick + phase) % LOOK_TICKS == 0
	if state == State.IDLE and not is_due:
		return
	var eye := global_position
	if is_due:
		_look(eye)
	if state != State.IDLE and state != State.RETURNING and eye.distance_to(_home) > leash_distance:
		_enter(State.RETURNING, now)
	elif state == State.EVADING and now - _since < evade_seconds:
		return
	elif _sees:
		_fight(eye, now)
	elif state == State.SEARCHING:
		if now - _since >= attention_span:
			_enter(State.IDLE if eye.distance_to(_home) < 1.0 else State.RETURNING, now)
	elif state == State.RETURNING:
		if eye.distance_to(_home) < 1.0:
			_enter(State.IDLE, now)
	elif state != State.IDLE:
		_enter(State.SEARCHING, now)


func _look(eye: Vector3) -> void:
	_sees = false
	if is_instance_valid(target):
		var place := target.global_position
		var distance := eye.distance_to(place)
		if distance <= sight_distance and global_basis.z.dot(eye - place) >= cosine * distance:
			_sees = _is_clear(eye, place)
			if _sees:
				last_seen = place


func _is_clear(from: Vector3, to: Vector3) -> bool:
	_query.from = from
	_query.to = to
	return _space.intersect_ray(_query).is_empty()


func _fight(eye: Vector3, now: float) -> void:
	var place := target.global_position
	var is_in_reach := eye.distance_to(place) <= melee_range
	var next := State.ATTACKING if is_in_reach else State.CHASING
	if next != state:
		_enter(next, now)
	if is_in_reach and now - _struck >= melee_cooldown and _is_clear(eye, place):
		_struck = now
		acted.emit(target)


func _enter(next: State, now: float) -> void:
	var previous := state
	state = next
	_since = now
	state_changed.emit(next, previous)
