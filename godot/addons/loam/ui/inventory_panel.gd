@tool
@icon("../icons/LoamInventoryPanel.svg")
class_name LoamInventoryPanel
extends PanelContainer
## An inventory screen that lists one wearer's equipment beside the bag of a [LoamInventory].
##
## Pressing an entry equips or unequips it. If that fails, the panel shows the reason. It works with the
## mouse, the keyboard and a gamepad, and uses Loam's theme unless [member Control.theme] is set.

## Emitted when the player presses a bag item that is not equipment. Connect it to apply the item's effect.
signal item_used(item: StringName)

const _LISTS := preload("inventory_lists.tscn")
const _THEME := preload("theme.tres")
const _REFUSALS: Dictionary[int, String] = {
	LoamInventory.RESULT_NEEDS_SURGERY: "That takes surgery.",
	LoamInventory.RESULT_NO_ROOM: "The bag is full.",
}

## The inventory to show.
@export var inventory: LoamInventory:
	set(value):
		if is_instance_valid(inventory):
			inventory.changed.disconnect(_refresh)
		inventory = value
		if inventory:
			inventory.changed.connect(_refresh)
		_refresh()
		update_configuration_warnings()
## The name of the wearer whose equipment is shown.
@export var wearer := &"player":
	set(value):
		wearer = value
		_refresh()
## If true, the player can unequip and replace items that have [member LoamItem.requires_surgery].
@export var allow_surgery := false

var _lists := _add_lists()
var _worn: Control = _lists.get_node(^"%Worn")
var _bag: Control = _lists.get_node(^"%Bag")
var _note: Label = _lists.get_node(^"%Note")


func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE and not theme and not Engine.is_editor_hint():
		theme = _THEME
	if what == NOTIFICATION_TRANSLATION_CHANGED or what == NOTIFICATION_VISIBILITY_CHANGED:
		_refresh.call_deferred()


func _get_configuration_warnings() -> PackedStringArray:
	return [] if inventory else ["This panel has no inventory to show. Set Inventory."]


## Gives focus to the panel's first entry, if there is one.
func focus_first() -> void:
	_refresh()
	for button: Button in _worn.get_children() + _bag.get_children():
		if button.is_visible_in_tree():
			button.grab_focus()
			return


func _add_lists() -> Control:
	var lists: Control = _LISTS.instantiate()
	add_child(lists, false, INTERNAL_MODE_FRONT)
	return lists


func _refresh() -> void:
	if not is_inside_tree():
		return
	var focused := get_viewport().gui_get_focus_owner()
	var equipment := inventory.get_equipment(wearer) if is_instance_valid(inventory) else {}
	var stacks: Array = inventory.get_stacks() if is_instance_valid(inventory) else []
	for index in _fit(_worn, equipment.size()):
		var slot: StringName = equipment.keys()[index]
		var item: StringName = equipment[slot]
		_fill(_worn.get_child(index), item, tr(slot.capitalize()) + ": ", "").set_meta(&"slot", slot)
	for index in _fit(_bag, stacks.size()):
		var item: StringName = stacks[index].item
		var count: int = stacks[index].count
		_fill(_bag.get_child(index), item, "", " × %d" % count if count > 1 else "")
	if focused and not focused.visible and _lists.is_ancestor_of(focused):
		focus_first()


## Buttons are hidden and used again, so that the focus stays where it is. Gives `count`.
func _fit(list: Control, count: int) -> int:
	while list.get_child_count() < count:
		var button := Button.new()
		button.alignment = HORIZONTAL_ALIGNMENT_LEFT
		button.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
		button.pressed.connect(_press.bind(button))
		button.focus_entered.connect(_describe.bind(button))
		button.mouse_entered.connect(_describe.bind(button))
		list.add_child(button)
	for button: Button in list.get_children():
		button.visible = button.get_index() < count
	return count


func _fill(node: Node, item: StringName, before: String, after: String) -> Button:
	var button := node as Button
	button.text = before + inventory.get_catalog_item(item).get_title() + after
	button.icon = inventory.get_catalog_item(item).icon
	button.set_meta(&"item", item)
	return button


func _describe(button: Button) -> void:
	var item: StringName = button.get_meta(&"item")
	_note.text = tr(inventory.get_catalog_item(item).description)


func _press(button: Button) -> void:
	var item: StringName = button.get_meta(&"item")
	var slot: StringName = button.get_meta(&"slot", &"")
	var result := (
		inventory.unequip(wearer, slot, allow_surgery)
		if slot
		else inventory.equip(wearer, item, allow_surgery)
	)
	if result in _REFUSALS:
		_note.text = tr(_REFUSALS[result])
	elif result == LoamInventory.RESULT_NOT_EQUIPMENT:
		item_used.emit(item)
