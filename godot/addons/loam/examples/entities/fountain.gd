extends LoamEntitySystem
## A fountain of about 10,000 entities. Each rule is one call, on all of them.

const _GRAVITY := Vector3(0.0, -9.8, 0.0)
const _DROPS_A_TICK := 60

@onready var _entities := get_entities()


func _ready() -> void:
	_entities.define(&"drop", {&"velocity": Vector3.ZERO, &"seconds": 3.0, &"color": Color.WHITE})


func _run(ids: PackedInt64Array, delta: float) -> void:
	_entities.add_column(ids, &"drop.velocity", _GRAVITY, delta)
	_entities.add_column(ids, &"transform.position", &"drop.velocity", delta)
	_entities.add_column(ids, &"drop.seconds", -delta)
	_entities.lerp_column(ids, &"drop.color", Color.DODGER_BLUE, minf(delta, 1.0))
	_entities.despawn_many(_entities.filter(ids, &"drop.seconds", "<=", 0.0))
	var velocities := PackedVector3Array()
	for drop in _DROPS_A_TICK:
		velocities.append(Vector3(randfn(0.0, 1.6), randf_range(12.0, 14.5), randfn(0.0, 1.6)))
	_entities.spawn_many(
		_DROPS_A_TICK, {&"transform": {&"scale": Vector3.ONE * 0.4}, &"drop": {&"velocity": velocities}}
	)
