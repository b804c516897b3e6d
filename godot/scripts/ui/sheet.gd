extends Control
## One member's stats, beside the equipment and the bag.

signal left

const Member := preload("../game/member.gd")
const Party := preload("../game/party.gd")
const Rules := preload("../game/rules.gd")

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
		party.inventory.changed.connect(_refit)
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


# Equipment changes only here. A load brings its own health.
func _refit() -> void:
	if visible:
		_member.fit_health()
		_show()


func _use(item: StringName) -> void:
	_party.feed(_member, item)
	_show()


func _show() -> void:
	var cut := _member.cut
	var lines := Rules.STATS.map(
		func(stat: String) -> String: return Rules.describe(stat, _member.stat(stat))
	)
	_stats.text = "\n".join(lines)
	var figures: Array[String] = [
		"Health %d of %d" % [ceili(_member.health.health), _member.health.max_health],
		"Soaks %.1f%% of each hit" % (100.0 * Rules.soak(_member.bonus("Fat"))),
		"Evades %.1f%% of hits" % (100.0 * Rules.evasion(_member.bonus("Tendons"))),
		_attack("Melee", Rules.melee_damage(_member.bonus("Muscle")), cut.melee_seconds),
		_attack("Shot", Rules.shot_damage(_member.bonus("Machine")), cut.shot_seconds),
	]
	if cut.is_caster:
		figures.append(_attack("Spell", Rules.spell_damage(_member.bonus("Grey Matter")), cut.spell_seconds))
		figures.append("MP %d of %d" % [_member.mana, _member.max_mana()])
	_figures.text = "\n".join(figures)


func _attack(title: String, damage: float, seconds: float) -> String:
	return "%s %d, every %.2f s" % [title, damage, _member.seconds_for(seconds)]


func _leave() -> void:
	left.emit()
