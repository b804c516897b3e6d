extends Control
## Picks the party's four cuts. Pressing a column's button gives it the next.

signal chosen(cuts: Array[String])
signal left

const Cut := preload("../game/cut.gd")
const Session := preload("../game/session.gd")

var _cuts: Array[String] = Session.cuts.duplicate()

@onready var _columns: Control = %Columns


func _ready() -> void:
	for index in _cuts.size():
		(_columns.get_child(index).get_node(^"Rows/Cut") as Button).pressed.connect(_cycle.bind(index))
		_show(index)


func _cycle(index: int) -> void:
	_cuts[index] = Cut.IDS[(Cut.IDS.find(_cuts[index]) + 1) % Cut.IDS.size()]
	_show(index)


func _show(index: int) -> void:
	var cut: Cut = load(Cut.path_of(_cuts[index]))
	var rows := _columns.get_child(index).get_node(^"Rows")
	(rows.get_node(^"Cut") as Button).text = "‹  %s  ›" % cut.title
	(rows.get_node(^"Stripe") as ColorRect).color = cut.colour
	(rows.get_node(^"Blurb") as Label).text = cut.blurb
	var lines := cut.stats.keys().map(func(it: String) -> String: return Cut.describe(it, int(cut.stats[it])))
	(rows.get_node(^"Stats") as Label).text = "\n".join(lines)


func _begin() -> void:
	chosen.emit(_cuts)


func _leave() -> void:
	left.emit()
