extends "../player.gd"
## The four who walk as one: their bag, and who takes each hit.

signal hurt
signal evaded(member: Member)
signal wiped_out

const Food := preload("food.gd")
const Member := preload("member.gd")
const FIGURE := preload("../../scenes/figure.tscn")
## The two in front are the likelier to be hit.
const EXPOSURE: Array[float] = [2.0, 2.0, 1.0, 1.0]

## What bile does to a member.
@export var nausea: LoamEffect = preload("../../data/effects/nausea.tres")

## The state of its dice, for saves.
var luck: int:
	get:
		return _dice.state
	set(value):
		_dice.state = value

var _dice := RandomNumberGenerator.new()

@onready var inventory: LoamInventory = $Inventory
@onready var members: Array[Member] = [$Member1, $Member2, $Member3, $Member4]


func _ready() -> void:
	if LoamNetwork.is_remote(self):
		var figure := FIGURE.instantiate()
		figure.set(&"colour", Color.from_hsv(get_multiplayer_authority() % 7 / 7.0, 0.6, 0.8))
		add_child(figure)
	super()
	_dice.seed = 1
	for member in members:
		member.health.damaging.connect(_try_to_evade.bind(member))
		member.health.damaged.connect(_feel.bind(member).unbind(2))
		for organ: StringName in [&"heart", &"lungs", &"liver"]:
			inventory.equip(member.name, organ)


func take_damage(amount: float) -> void:
	var weight := func(it: Member) -> float: return 0.0 if it.health.is_dead() else EXPOSURE[it.place]
	if not is_wiped_out():
		members[_dice.rand_weighted(members.map(weight))].health.take_damage(amount)


func heal(amount: float) -> void:
	for member in members:
		member.health.heal(amount)


func is_wiped_out() -> bool:
	return members.all(func(member: Member) -> bool: return member.health.is_dead())


func feed(member: Member, item: StringName) -> void:
	LoamNetwork.request(self, "feed", [member.place, item])


func _request_feed(_player: Node3D, place: int, item: StringName) -> void:
	var member := members[posmod(place, members.size())]
	var food := inventory.get_catalog_item(item) as Food
	var health := member.health
	if food and not health.is_dead() and health.health < health.max_health and inventory.remove_item(item):
		health.heal(food.nourishment)


func _try_to_evade(hit: LoamDamage, member: Member) -> void:
	if not hit.periodic and _dice.randf() < member.sheet.get_value(&"evasion"):
		hit.cancel()
		evaded.emit(member)


func _feel(member: Member) -> void:
	var hit := LoamDamage.current()
	if not hit.periodic:
		hurt.emit()
		if hit.damage_type == &"bile":
			member.sheet.apply_effect(nausea, hit.source)
	if is_wiped_out():
		wiped_out.emit()
