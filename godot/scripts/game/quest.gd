extends Node
## The one quest. Its whole state is the dialogue flags and the bag.

const Party := preload("party.gd")
const KEY := &"plant_key"
const PRIZE := &"village_bell"

@export var giver: Node3D
@export var gate: LoamDoor3D
## Above whatever the party should make for.
@export var marker: Node3D

@onready var party := LoamNetwork.get_local_player() as Party


func _ready() -> void:
	LoamDialogue.bind_global_function("count", _use_bag.bind(&"get_count"))
	LoamDialogue.bind_global_function("give", _use_bag.bind(&"add_item"))
	LoamDialogue.bind_global_function("take", _use_bag.bind(&"remove_item"))


func _process(_delta: float) -> void:
	var is_outbound := LoamDialogue.get_flag("quest") == 1 and not _has_prize()
	var goal: Node3D = gate if is_outbound else giver
	marker.global_position = goal.get_global_transform_interpolated().origin + Vector3.UP * 3.0
	var is_far := party.global_position.distance_to(goal.global_position) > 7.0
	marker.visible = is_far and LoamDialogue.get_flag("quest") < 2 and not (is_outbound and gate.is_open)


func objective() -> String:
	match LoamDialogue.get_flag("quest"):
		0:
			return "Speak to Edda, the baker."
		1 when _has_prize():
			return "Bring the bell back to Edda."
		1 when gate.is_open:
			return "Take the bell from the Foreman, deep in the plant."
		1:
			return "Cross the bridge, and follow the road to the meat plant."
	return "The bell is home."


## Gives what to tell the party.
func try_gate(by: Party) -> String:
	if gate.is_open:
		return ""
	if not by.inventory.remove_item(KEY):
		return "The gate is locked. Someone in the village has a key."
	gate.open()
	return "The key turns."


func _has_prize() -> bool:
	return LoamNetwork.get_players().any(func(it: Party) -> bool: return it.inventory.get_count(PRIZE) > 0)


## That of whoever is talking. The last argument is the method.
func _use_bag(...arguments: Array) -> Variant:
	var method: StringName = arguments.pop_back()
	return (LoamNetwork.get_requester() as Party).inventory.callv(method, arguments)
