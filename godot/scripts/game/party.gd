extends "../player.gd"
## The four who walk as one: their bag, and who takes each hit.

signal hurt
signal evaded(member: Member)
signal wiped_out

const Gear := preload("gear.gd")
const Member := preload("member.gd")
const Rules := preload("rules.gd")
const ORGANS: Array[StringName] = [&"heart", &"lungs", &"liver"]
## The two in front are the likelier to be hit.
const EXPOSURE: Array[float] = [2.0, 2.0, 1.0, 1.0]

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
	super()
	_dice.seed = 1
	for member in members:
		for organ in ORGANS:
			inventory.add_item(organ)
			inventory.equip(member.name, organ)
	inventory.add_item(&"loaf", 2)


func take_damage(amount: float) -> void:
	var weights := PackedFloat32Array()
	for index in members.size():
		weights.append(0.0 if members[index].health.is_dead() else EXPOSURE[index])
	if is_wiped_out():
		return
	var member := members[_dice.rand_weighted(weights)]
	if _dice.randf() < Rules.evasion(member.bonus("Tendons")):
		evaded.emit(member)
		return
	member.health.take_damage(amount * (1.0 - Rules.soak(member.bonus("Fat"))))
	hurt.emit()
	if is_wiped_out():
		wiped_out.emit()


func heal(amount: float) -> void:
	for member in members:
		member.health.heal(amount)


func is_wiped_out() -> bool:
	return members.all(func(member: Member) -> bool: return member.health.is_dead())


## Gives whether it was eaten.
func feed(member: Member, item: StringName) -> bool:
	var food := inventory.get_catalog_item(item) as Gear
	var health := member.health
	var is_wanted := (
		food and food.nourishment > 0.0 and not health.is_dead() and health.health < health.max_health
	)
	if not (is_wanted and inventory.remove_item(item)):
		return false
	health.heal(food.nourishment)
	return true
