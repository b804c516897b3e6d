@tool
@icon("../icons/LoamInventoryPanel.svg")
class_name LoamInventoryPanel
extends PanelContainer
## An inventory screen: the bag of a [LoamInventory], beside one wearer's equipment, a chest or a shop.
##
## Pressing an entry equips, unequips, takes, buys or sells it. Entries can be dragged and split. If something
## fails, the panel shows the reason. It works with the mouse, the keyboard, a gamepad and a touch screen, and
## uses Loam's theme unless [member Control.theme] is set.

## Emitted when the player presses a bag item that is not equipment. Connect it to apply the item's effect.
signal item_used(item: StringName)
## Emitted when the player has bought or sold items. [param price] is the total, and is negative for a sale.
signal traded(item: StringName, count: int, price: int)

const _COLUMN := preload("item_column.gd")
const _ENTRY := preload("item_entry.gd")
const _FINGER := preload("finger.gd")
const _INTERACT := preload("interact.gd")
const _LISTS := preload("inventory_lists.tscn")
const _THEME := preload("theme.tres")
const _KEYS := "Drag or M: move · Right-click or H: split"
const _BUTTONS := "X: move · LB: split"
const _GESTURES := "Drag sideways: move · Long press: split"
const _REFUSALS: Dictionary[int, String] = {
	LoamInventory.RESULT_NEEDS_SURGERY: "That takes surgery.",
	LoamInventory.RESULT_NO_ROOM: "The bag is full.",
	LoamInventory.RESULT_CANNOT_PAY: "There is not enough money.",
	LoamInventory.RESULT_UNWANTED: "That cannot be traded here.",
}

## The inventory to show.
@export var inventory: LoamInventory:
	set(value):
		_watch(inventory, value)
		inventory = value
		_reset()
		update_configuration_warnings()
## The name of the wearer whose equipment is shown.
@export var wearer := &"player":
	set(value):
		wearer = value
		_reset()
## If true, the player can unequip and replace items that have [member LoamItem.requires_surgery].
@export var allow_surgery := false

@export_group("Chest or shop")
## A second inventory, shown in place of the equipment. Items move between it and the bag.
@export var other: LoamInventory:
	set(value):
		_watch(other, value)
		other = value
		_reset()
## The heading of [member other]. If empty, it is "Chest" or "Shop".
@export var other_title := "":
	set(value):
		other_title = value
		_reset()
## The item that is money. If set, [member other] is a shop, which pays from its own stock of this item.
@export var currency := &"":
	set(value):
		currency = value
		_reset()
## The share of [member LoamItem.base_price] that the player pays.
@export_range(0.0, 4.0, 0.05, "or_greater") var buy_factor := 1.0
## The share of [member LoamItem.base_price] that the shop pays.
@export_range(0.0, 1.0, 0.05, "or_greater") var sell_factor := 0.5

var _lists := _add_lists()
var _worn: _COLUMN = _add_column(^"%Worn")
var _other: _COLUMN = _add_column(^"%Other")
var _bag: _COLUMN = _add_column(^"%Bag")
var _note: Label = _lists.get_node(^"%Note")
var _hint: Label = _lists.get_node(^"%Hint")
## What the player is moving. It is let go when an inventory changes, since its index may then be another's.
var _held: _ENTRY
var _finger := _FINGER.new()


func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE and not theme and not Engine.is_editor_hint():
		theme = _THEME
	if what in [NOTIFICATION_TRANSLATION_CHANGED, NOTIFICATION_VISIBILITY_CHANGED, NOTIFICATION_DRAG_END]:
		_reset.call_deferred()


func _get_configuration_warnings() -> PackedStringArray:
	return [] if inventory else ["This panel has no inventory to show. Set Inventory."]


## Gives focus to the panel's first entry, if there is one.
func focus_first() -> void:
	_refresh()
	for entry: _ENTRY in _worn.shown() + _other.shown() + _bag.shown():
		entry.grab_focus()
		return


## Returns what one item costs in the shop, or what the shop pays for it. 0 is not for trade. Override it for
## prices that depend on an item's data.
func get_price(item: StringName, _data: Dictionary, is_buying: bool) -> int:
	var base := _kind_of(item).base_price if item != currency else 0
	return (
		ceili(snappedf(base * buy_factor, 0.001))
		if is_buying
		else floori(snappedf(base * sell_factor, 0.001))
	)


func _add_lists() -> Control:
	var lists: Control = _LISTS.instantiate()
	add_child(lists, false, INTERNAL_MODE_FRONT)
	return lists


func _add_column(path: NodePath) -> _COLUMN:
	var column: _COLUMN = _lists.get_node(path)
	var drop := func(_at: Vector2, _data: Variant) -> void: _put_down(column.end())
	column.scroll.set_drag_forwarding(Callable(), _can_drop, drop)
	column.entry_added.connect(_wire.bind(column))
	return column


func _wire(entry: _ENTRY, column: _COLUMN) -> void:
	entry.pressed.connect(_press.bind(entry))
	entry.focus_entered.connect(_describe.bind(entry))
	entry.mouse_entered.connect(_describe.bind(entry))
	entry.gui_input.connect(_take_input.bind(entry))
	entry.gui_input.connect(_take_touch.bind(entry, column.scroll))
	entry.set_drag_forwarding(_drag.bind(entry).unbind(1), _can_drop, _put_down.bind(entry).unbind(2))


func _watch(old: Variant, new: LoamInventory) -> void:
	if is_instance_valid(old):
		var known: LoamInventory = old
		known.changed.disconnect(_reset)
	if new:
		new.changed.connect(_reset, CONNECT_REFERENCE_COUNTED)


func _has_other() -> bool:
	return is_instance_valid(other) and other != inventory


## A chest needs no catalog of its own.
func _kind_of(item: StringName) -> LoamItem:
	var kind := inventory.get_catalog_item(item)
	return other.get_catalog_item(item) if _has_other() and kind not in inventory.catalog else kind


func _reset() -> void:
	_held = null
	_refresh()


func _refresh() -> void:
	if not is_inside_tree():
		return
	var focused := get_viewport().gui_get_focus_owner() as _ENTRY
	var is_ready := is_instance_valid(inventory)
	_worn.visible = not _has_other()
	_other.visible = _has_other()
	_other.title = other_title if other_title else "Shop" if currency else "Chest"
	_hint.text = _hint.text if _hint.text else _GESTURES if OS.has_feature("mobile") else _KEYS
	_list_equipment(inventory.get_equipment(wearer) if is_ready else {})
	_list_stacks(_bag, inventory if is_ready else null)
	_list_stacks(_other, other if is_ready and _has_other() else null)
	if focused and not focused.visible and _lists.is_ancestor_of(focused):
		var neighbours := focused.get_parent().get_children().filter(
			func(it: _ENTRY) -> bool: return it.visible
		)
		var nearest: _ENTRY = neighbours.pop_back()
		(nearest.grab_focus if nearest else focus_first).call()


func _list_equipment(equipment: Dictionary) -> void:
	for entry in _worn.fit(equipment.size(), _held != null):
		entry.is_equipment_list = true
		if entry.get_index() < equipment.size():
			entry.slot = equipment.keys()[entry.get_index()]
			entry.item = equipment[entry.slot]
			entry.data = inventory.get_equipment_data(wearer, entry.slot)
		_dress(entry, inventory if is_instance_valid(inventory) else null)


func _list_stacks(column: _COLUMN, source: LoamInventory) -> void:
	var stacks: Array = source.get_stacks() if source else []
	for entry in column.fit(stacks.size(), _held != null):
		if entry.get_index() < stacks.size():
			entry.index = entry.get_index()
			entry.item = stacks[entry.index].item
			entry.count = stacks[entry.index].count
			entry.data = source.get_stack_data(entry.index)
		_dress(entry, source)
	column.total.text = ""
	if source and source.max_weight > 0.0:
		column.total.text = (
			tr("Weight %s / %s") % [source.get_total_weight(), source.max_weight].map(_ENTRY.number)
		)


func _dress(entry: _ENTRY, source: LoamInventory) -> void:
	var is_priced := entry.item and currency and _has_other()
	entry.inventory = source
	entry.modulate.a = 0.5 if entry == _held or not entry.item else 1.0
	if source:
		entry.dress(
			_kind_of(entry.item), get_price(entry.item, entry.data, source == other) if is_priced else 0
		)


func _describe(entry: _ENTRY) -> void:
	_note.text = entry.describe(_kind_of(entry.item)) if entry.item else ""


func _take_input(event: InputEvent, entry: _ENTRY) -> void:
	var key := _INTERACT.key_of(event)
	var button := _INTERACT.button_of(event)
	var click := event as InputEventMouseButton
	if event.is_pressed():
		_hint.text = _BUTTONS if event is InputEventJoypadButton or event is InputEventJoypadMotion else _KEYS
	if _held and (event.is_action_pressed(&"ui_cancel") or button == JOY_BUTTON_B):
		_reset()
	# Godot's own `ui_accept` has no gamepad button.
	elif button == JOY_BUTTON_A and not event.is_action(&"ui_accept"):
		_press(entry)
	elif key == KEY_M or button == JOY_BUTTON_X:
		(_put_down if _held else _pick_up).call(entry)
	elif (
		key == KEY_H
		or button == JOY_BUTTON_LEFT_SHOULDER
		or (click and click.pressed and click.button_index == MOUSE_BUTTON_RIGHT)
	):
		_split(entry)
	else:
		return
	entry.accept_event()


func _take_touch(event: InputEvent, entry: _ENTRY, scroll: ScrollContainer) -> void:
	var has_moved := _finger.follow(event)
	if _finger.gesture != _FINGER.Gesture.NONE:
		_hint.text = _GESTURES
	if has_moved and _finger.gesture == _FINGER.Gesture.SWIPE:
		scroll.get_v_scroll_bar().value -= (event as InputEventMouseMotion).relative.y
	elif has_moved and _finger.gesture == _FINGER.Gesture.PULL and entry.item and not _held:
		entry.force_drag(_take_up(entry), _preview_of(entry))


func _split(entry: _ENTRY) -> void:
	if entry.count > 1:
		_report(entry.inventory.split_stack(entry.index, entry.count >> 1))


func _pick_up(entry: _ENTRY) -> void:
	_held = entry if entry.item else null
	_refresh()


func _drag(entry: _ENTRY) -> Variant:
	if not entry.item or _finger.gesture != _FINGER.Gesture.NONE:
		return null
	entry.set_drag_preview(_preview_of(entry))
	return _take_up(entry)


func _preview_of(entry: _ENTRY) -> Control:
	var preview := Button.new()
	preview.theme = theme
	preview.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	preview.text = entry.text
	preview.icon = entry.icon
	return preview


## Gives a drag's data.
func _take_up(entry: _ENTRY) -> Dictionary:
	_pick_up(entry)
	return {
		"panel": self,
		"inventory": entry.inventory,
		"index": entry.index,
		"item": entry.item,
		"slot": entry.slot
	}


func _can_drop(_at: Vector2, data: Variant) -> bool:
	var dragged: Dictionary = data if data is Dictionary else {}
	return _held and is_same(dragged.get("panel"), self)


func _put_down(onto: _ENTRY) -> void:
	var held := _held
	var index := onto.index
	_reset()
	if held.inventory != onto.inventory:
		_hand_over(held, held.count)
	elif held.is_equipment_list != onto.is_equipment_list:
		_report(_equip(held))
	elif not held.is_equipment_list:
		held.inventory.move_stack(held.index, index)


func _press(entry: _ENTRY) -> void:
	var item := entry.item
	if _finger.gesture == _FINGER.Gesture.SWIPE:
		return
	if _held:
		_put_down(entry)
	elif _finger.is_long_press():
		_split(entry)
	elif _has_other():
		_hand_over(entry, 1 if currency else entry.count)
	elif _report(_equip(entry)) == LoamInventory.RESULT_NOT_EQUIPMENT:
		item_used.emit(item)


func _equip(entry: _ENTRY) -> int:
	if entry.slot:
		return inventory.unequip(wearer, entry.slot, allow_surgery)
	return inventory.equip_stack(wearer, entry.index, allow_surgery)


func _hand_over(entry: _ENTRY, count: int) -> void:
	var item := entry.item
	var is_buying := entry.inventory == other
	var taker := inventory if is_buying else other
	var price := get_price(item, entry.data, is_buying) * count if currency else 0
	var result := LoamInventory.RESULT_UNWANTED
	if not currency and (not taker.catalog or taker.get_catalog_item(item) in taker.catalog):
		var is_whole := entry.inventory.transfer(entry.index, taker, count) == count
		result = LoamInventory.RESULT_OK if is_whole else LoamInventory.RESULT_NO_ROOM
	elif price > 0:
		result = entry.inventory.sell(entry.index, count, taker, currency, price)
	if _report(result) == LoamInventory.RESULT_NO_ROOM:
		_note.text = tr("There is no room for that, or it is too heavy.")
	elif result == LoamInventory.RESULT_OK and price > 0:
		traded.emit(item, count, price if is_buying else -price)


func _report(result: int) -> int:
	if result in _REFUSALS:
		_note.text = tr(_REFUSALS[result])
	return result
