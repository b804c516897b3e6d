@tool
@icon("../icons/LoamPickup3D.svg")
class_name LoamPickup3D
extends Area3D
## A collectable that gives items or healing when a player walks over it, or stands near it and presses E.
##
## Items go to the [LoamInventory] under the collector, or else to the nearest one that belongs to nobody
## else. Items that do not fit stay in the pickup. It is drawn with [member LoamItem.mesh], unless it has a
## visible child.

## Emitted when a collector takes some or all of the contents. The pickup frees itself once it is empty.
signal collected(collector: Node3D)

const _INTERACT := preload("../ui/interact.gd")
const _PLAYERS := preload("../ui/players.gd")
const _PARTS := preload("parts.gd")
const _SCENE := "res://addons/loam/props/pickup.tscn"
## The size of the space in which it is walked over, and in which it can be reached for.
const _TOUCH := Vector3(1.0, 1.0, 1.0)
const _REACH := Vector3(3.0, 2.0, 3.0)
## How far two pieces of loot fall from their middle, in metres.
const _SPREAD := 0.4

## The instance id of the inventory whose catalog was last used.
static var _catalog_source := 0

## The [member LoamItem.id] of the item to give. Leave it empty to give no item.
@export var item := &"":
	set(value):
		item = value
		_dress()
## The number of items to give.
@export_range(1, 99, 1, "or_greater") var count := 1:
	set(value):
		count = maxi(value, 0)
		_dress()
## The data that each of the items carries, as for [method LoamInventory.add_item].
@export var data := {}
## The health to restore, through the collector's [code]heal(amount)[/code] method or [LoamHealth]. A pickup
## that only heals is not collected while that [LoamHealth] is full.
@export_range(0.0, 100.0, 0.5, "or_greater") var healing := 0.0:
	set(value):
		healing = maxf(value, 0.0)
		_dress()
## If true, touching the pickup collects it. If false, the collector must press E near it.
@export var auto_collect := true:
	set(value):
		auto_collect = value
		_dress()
## Only nodes in this group can collect the pickup.
@export var collector_group := &"player":
	set(value):
		collector_group = value
		_watch()

var _look := _PARTS.add_mesh(self, Color(0.95, 0.72, 0.25), 0.4)
var _box := _look.mesh
var _shape := _PARTS.add_shape(self)
var _label := _add_label()
## The instance ids of the collectors that touch it.
var _touching := PackedInt64Array()


## Creates and returns a pickup on the ground below the global position [param at]. It is collected with E.
static func drop(parent: Node3D, id: StringName, amount: int, at: Vector3, item_data := {}) -> LoamPickup3D:
	var pickup: LoamPickup3D = (load(_SCENE) as PackedScene).instantiate()
	pickup.item = id
	pickup.count = amount
	pickup.data = item_data
	pickup.auto_collect = false
	pickup.set_meta(&"_loam_dropped", true)
	pickup.position = parent.to_local(_ground_under(parent, at))
	parent.add_child(pickup, true)
	return pickup


## Rolls a loot table, and drops the result in a ring round the global position [param at].
static func drop_loot(parent: Node3D, table: LoamLootTable, at: Vector3) -> Array[LoamPickup3D]:
	var drops := table.roll()
	var pickups: Array[LoamPickup3D] = []
	for index in drops.size():
		var offset := (
			Vector3.RIGHT.rotated(Vector3.UP, TAU * index / drops.size()) * _SPREAD * sqrt(drops.size() - 1.0)
		)
		var id: StringName = drops[index].item
		var amount: int = drops[index].count
		var item_data: Dictionary = drops[index].data
		pickups.append(drop(parent, id, amount, at + offset, item_data))
	return pickups


static func _ground_under(node: Node3D, at: Vector3) -> Vector3:
	var ray := PhysicsRayQueryParameters3D.create(at + Vector3.UP * 0.5, at + Vector3.DOWN * 20.0)
	var space := LoamTerrain3D._space_along(node, ray.from, ray.to, 0.0)
	var hit := space.intersect_ray(ray) if space else {}
	while hit.get("collider") is CharacterBody3D:
		ray.exclude += [hit.rid]
		hit = space.intersect_ray(ray)
	return hit.get("position", at)


func _notification(what: int) -> void:
	if what == NOTIFICATION_POST_ENTER_TREE:
		_dress()
		_watch()
	elif what == NOTIFICATION_PREDELETE:
		LoamSimulation._forget(self)
	elif what == NOTIFICATION_TRANSLATION_CHANGED:
		_dress()


func _unhandled_input(event: InputEvent) -> void:
	if auto_collect or not _INTERACT.is_press(event):
		return
	var collector := _PLAYERS.nearest(_collectors(), global_position)
	if collector and not LoamNetwork.is_remote(collector) and collect(collector):
		get_viewport().set_input_as_handled()


func _get_configuration_warnings() -> PackedStringArray:
	return [] if item or healing > 0.0 else ["This pickup gives nothing. Set Item or Healing."]


## Gives as much as fits to [param collector], at any distance. Returns true if anything was given.
## On a client of a [LoamNetwork] it asks the host instead, for the local player, and returns true.
func collect(collector: Node3D) -> bool:
	if is_queued_for_deletion() or not collector or LoamHealth._is_dead(collector):
		return false
	if LoamNetwork.is_client():
		if collector == LoamNetwork.get_local_player():
			LoamNetwork.request(self, "collect")
		return collector == LoamNetwork.get_local_player()
	var inventory := _PLAYERS.inventory_of(collector, collector_group) if item else null
	if item and not inventory:
		push_error(
			(
				"LoamPickup3D %s: %s has no LoamInventory to put '%s' in. Add one to the collector."
				% [get_path(), collector.name, item]
			)
		)
	return LoamSimulation._collect(self, collector, inventory, item, count, healing, data)


func _request_collect(player: Node3D) -> void:
	if player.is_in_group(collector_group):
		collect(player)


func _loam_properties() -> PackedStringArray:
	return ["item", "count", "healing", "auto_collect", "data"]


## What a save makes it again from, if it came during play. It cannot know what else a game has added.
func _loam_scene() -> String:
	var script: Script = get_script()
	var is_plain := not scene_file_path and script == LoamPickup3D and get_child_count() == 0
	return _SCENE if is_plain else scene_file_path


func _loam_touched(bodies: PackedInt64Array) -> void:
	_touching = bodies
	if not auto_collect:
		_dress()


func _loam_entered(body: Node3D) -> void:
	if auto_collect:
		collect(body)


func _loam_given(left: int, is_spent: bool) -> void:
	if is_spent:
		queue_free()
	else:
		count = left
		healing = 0.0


func _watch() -> void:
	if is_inside_tree() and not Engine.is_editor_hint():
		LoamSimulation._set_trigger(self, not collector_group.is_empty(), 0.0, collector_group)


func _catalog_item() -> LoamItem:
	var source := instance_from_id(_catalog_source) as LoamInventory
	if source and source.is_inside_tree():
		return source.get_catalog_item(item)
	var top: Node = get_tree().edited_scene_root if Engine.is_editor_hint() else get_tree().root
	for found: LoamInventory in top.find_children("", "LoamInventory", true, false) if top else []:
		source = found
		if found.catalog:
			break
	_catalog_source = source.get_instance_id() if source else 0
	return source.get_catalog_item(item) if source else null


func _collectors() -> Array[Node3D]:
	var bodies: Array[Node3D] = []
	for id in _touching:
		if is_instance_id_valid(id):
			bodies.append(instance_from_id(id))
	return bodies


func _add_label() -> Label3D:
	var label := Label3D.new()
	label.auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	label.billboard = BaseMaterial3D.BILLBOARD_ENABLED
	label.fixed_size = true
	label.outline_size = 10
	label.pixel_size = 0.0009
	label.visibility_range_end = 6.0
	add_child(label, false, INTERNAL_MODE_FRONT)
	return label


func _dress() -> void:
	if not is_inside_tree():
		return
	var kind := _catalog_item() if item else null
	_box.set(&"size", Vector3.ONE * 0.25)
	_look.mesh = kind.mesh if kind and kind.mesh else _box
	_look.position.y = 0.05 - _look.mesh.get_aabb().position.y
	_look.visible = find_children("", "VisualInstance3D", true, false).all(
		func(child: Node) -> bool: return child == _look or child == _label
	)
	_label.position.y = _look.mesh.get_aabb().size.y + 0.25
	_label.text = kind.get_title() if kind else tr(item.capitalize()) if item else "+%d" % healing
	if item and count > 1:
		_label.text += " × %d" % count
	if not auto_collect and not _collectors().all(LoamNetwork.is_remote):
		_label.text = tr("Take %s") % _label.text
	_PARTS.fit(_shape, _PARTS.standing(_TOUCH if auto_collect else _REACH))
	update_configuration_warnings()
