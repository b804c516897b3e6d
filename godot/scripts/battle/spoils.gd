extends LoamEntitySystem
## The coins that a fallen soldier drops. They are his slayer's, and heal the slayer who reaches them.
## Those whose owner has fallen too lie on the field until their time is up.

const COINS := 6
const GRAVITY := Vector3(0.0, -9.8, 0.0)
const GROUND := Vector3(-INF, 0.25, -INF)
const SPIN := Vector3(0.0, 5.0, 0.0)
const SECONDS := 20.0
## An owner draws in the coins that have lain this long.
const REST_SECONDS := 3.0
const HEALING := 4.0

@onready var _entities := get_entities()


func _ready() -> void:
	_entities.define(&"soldier", {&"coins": 0})
	_entities.define(&"spoil", {&"seconds": SECONDS})
	_entities.define(&"thrown", {&"velocity": Vector3.ZERO})
	_entities.define_relation(&"owned_by", LoamEntities.EXCLUSIVE)


## `slayer` is an entity, or -1.
func drop(place: Vector3, slayer: int) -> void:
	for index in COINS:
		var velocity := Vector3(randf_range(-1.5, 1.5), randf_range(5.0, 8.0), randf_range(-1.5, 1.5))
		var coin := (
			_entities
			. spawn(
				{
					&"transform":
					{&"position": place + Vector3.UP, &"rotation": Vector3(PI / 2.0, randf() * TAU, 0.0)},
					&"thrown": {&"velocity": velocity},
					&"spoil": {},
				}
			)
		)
		if _entities.is_alive(slayer):
			_entities.link(coin, &"owned_by", slayer)


func _run(ids: PackedInt64Array, delta: float) -> void:
	_entities.add_column(ids, &"spoil.seconds", -delta)
	_entities.add_column(ids, &"transform.rotation", SPIN, delta)
	_entities.despawn_many(_entities.filter(ids, &"spoil.seconds", "<=", 0.0))
	var thrown := _entities.query([&"thrown"])
	_entities.add_column(thrown, &"thrown.velocity", GRAVITY, delta)
	_entities.add_column(thrown, &"transform.position", &"thrown.velocity", delta)
	_entities.clamp_column(thrown, &"transform.position", GROUND, Vector3.INF)
	_entities.remove_component_many(_entities.filter(thrown, &"spoil.seconds", "<", SECONDS - 1.5), &"thrown")
	_gather(delta)


func _gather(delta: float) -> void:
	var owned := _entities.filter(
		_entities.query([&"owned_by"]), &"spoil.seconds", "<", SECONDS - REST_SECONDS
	)
	var places: PackedVector3Array = _entities.get_column(
		_entities.get_target_column(owned, &"owned_by"), &"bound.position"
	)
	_entities.lerp_column(owned, &"transform.position", places, 1.0 - exp(-4.0 * delta))
	var taken := _entities.filter_near(owned, &"transform.position", places, 0.7)
	var owners := _entities.get_target_column(taken, &"owned_by")
	_entities.add_column(owners, &"soldier.coins", 1)
	_entities.despawn_many(taken)
	for id in owners:
		var army := _entities.get_bound_node(id) as LoamCrowd3D
		var agent: int = _entities.get_value(id, &"bound.agent")
		if army.has_agent(agent):
			army.set_agent_health(agent, army.get_agent_health(agent) + HEALING)
