extends Control
## One member's stats, beside the equipment and the bag.

signal left

const Cut := preload("../game/cut.gd")
const Member := preload("../game/member.gd")
const Party := preload("../game/party.gd")

var _party: Party
var _member: Member

@onready var _tabs: Control = %Tabs
@onready var _panel: LoamInventoryPanel = %Inventory
@onready var _heading: Label = %Heading
@onready var _stats: Label = %Stats
@onready var _figures: Label = %Figures


func _ready() -> void:
	for tab: Button in _tabs.get_children():
		tab.pressed.connect(_select.bind(tab.get_index()))


func prepare(party: Party, allows_surgery: bool) -> void:
	if not _party:
		party.inventory.changed.connect(_show)
	_party = party
	_panel.inventory = party.inventory
	_panel.allow_surgery = allows_surgery
	_heading.text = "On Greta's table" if allows_surgery else "The party"
	_select(0)


func _select(index: int) -> void:
	_member = _party.members[index]
	_panel.wearer = _member.name
	for tab: Button in _tabs.get_children():
		tab.text = _party.members[tab.get_index()].cut.title
		tab.set_pressed_no_signal(tab.get_index() == index)
	_show()


func _use(item: StringName) -> void:
	_party.feed(_member, item)
	_show()


func _show() -> void:
	var sheet := _member.sheet
	var stats := _member.cut.stats.keys()
	var line := func(stat: String) -> String: return Cut.describe(stat, int(sheet.get_value(stat)))
	_stats.text = "\n".join(stats.map(line))
	_stats.tooltip_text = "\n\n".join(stats.map(sheet.describe))
	_figures.text = "Health %d of %d" % [ceili(_member.health.health), _member.health.max_health]
	_figures.text += "\nSoaks %.1f%% of each blow" % (100.0 * sheet.get_value(&"blow_resistance"))
	_figures.text += "\nEvades %.1f%% of hits" % (100.0 * sheet.get_value(&"evasion"))
	for attack: String in ["melee", "shot", "spell"].slice(0, 3 if _member.cut.is_caster else 2):
		var figures := [sheet.get_value(attack + "_damage"), sheet.get_value(attack + "_seconds")]
		_figures.text += "\n" + attack.capitalize() + " %d, every %.2f s" % figures
	if _member.cut.is_caster:
		_figures.text += "\nMP %d of %d" % [sheet.get_value(&"mana"), sheet.get_maximum(&"mana")]


func _leave() -> void:
	left.emit()
