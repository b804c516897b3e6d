@tool
extends Button
## One line of a [LoamInventoryPanel]: a stack, a worn item, or the place to put things at a list's end.

var inventory: LoamInventory
## The index of its stack. It is -1 for a worn item, and for the end.
var index := -1
## Where it is worn.
var slot := &""
## Empty for the end.
var item := &""
var count := 0
var data := {}
var is_equipment_list := false

var _price := Label.new()


func _init() -> void:
	alignment = HORIZONTAL_ALIGNMENT_LEFT
	text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	_price.theme_type_variation = &"Price"
	_price.horizontal_alignment = HORIZONTAL_ALIGNMENT_RIGHT
	_price.vertical_alignment = VERTICAL_ALIGNMENT_CENTER
	_price.set_anchors_preset(PRESET_FULL_RECT)
	_price.offset_right = -10.0
	add_child(_price)


## Shows what its variables say. A `price` of 0 is none.
func dress(kind: LoamItem, price: int) -> void:
	text = kind.get_title() if item else tr("Put here")
	text = tr(slot.capitalize()) + ": " + text if slot else text + (" × %d" % count if count > 1 else "")
	icon = kind.icon
	_price.text = str(price) if price > 0 else ""


## The item's description, and what it does to stats.
func describe(kind: LoamItem) -> String:
	var notes := PackedStringArray()
	var adds: Array[Dictionary] = [kind.stat_adds, data.get("stat_adds", {})]
	var factors: Array[Dictionary] = [kind.stat_multipliers, data.get("stat_multipliers", {})]
	for stat: String in (
		adds[0].keys() + adds[1].keys().filter(func(it: String) -> bool: return it not in adds[0])
	):
		var amount: float = adds[0].get(stat, 0.0) + adds[1].get(stat, 0.0)
		notes.append("%s%s %s" % ["+" if amount >= 0.0 else "", number(amount), tr(stat.capitalize())])
	for amounts in factors:
		for stat: String in amounts:
			var factor: float = amounts[stat]
			notes.append("×%s %s" % [number(factor), tr(stat.capitalize())])
	if kind.unit_weight > 0.0:
		notes.append(tr("Weight %s") % number(kind.unit_weight))
	return (tr(kind.description) + "\n" + " · ".join(notes)).strip_edges()


static func number(value: float) -> String:
	return String.num(value, 2).trim_suffix(".0")
