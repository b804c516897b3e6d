extends CanvasLayer
## The crosshair, the party's cards, the time, the quest and the news.

const Member := preload("../game/member.gd")
const Party := preload("../game/party.gd")
const Quest := preload("../game/quest.gd")
const NEWS_SECONDS := 3.5

@export var quest: Quest
## The hints, for a keyboard and for a gamepad.
@export_multiline
var keys := "F attack · E talk, take · I party\nG turn-based · Q wait a turn\nF5 save · F9 load · Esc pause"
@export_multiline
var buttons := "RT attack · X talk, take · Y party\nBack turn-based · RB wait a turn\nStart pause"

var _news_left := 0.0

@onready var party := LoamNetwork.get_local_player() as Party
@onready var _cards: Control = %Cards
@onready var _time: Label = %Time
@onready var _objective: Label = %Objective
@onready var _news: Label = %News
@onready var _keys: Label = %Keys
@onready var _flash: Control = %Flash
@onready var _play: Control = %Play


func _ready() -> void:
	_keys.text = keys
	var touch := LoamTouchControls.new()
	touch.action_prefix = ""
	touch.menu_buttons = {&"party": "Party", &"pause": "Menu", &"turn_based": "Turns", &"wait": "Wait"}
	touch.process_mode = PROCESS_MODE_PAUSABLE
	add_child(touch)
	party.hurt.connect(func() -> void: _flash.modulate.a = 1.0)
	party.evaded.connect(func(member: Member) -> void: tell("%s evades." % member.cut.title))


func _input(event: InputEvent) -> void:
	if event.is_pressed():
		_keys.text = buttons if event is InputEventJoypadButton or event is InputEventJoypadMotion else keys


func _process(delta: float) -> void:
	_news_left -= delta
	_news.modulate.a = clampf(_news_left * 2.0, 0.0, 1.0)
	_flash.modulate.a = move_toward(_flash.modulate.a, 0.0, 2.5 * delta)
	_play.visible = not get_tree().paused
	(_keys.get_parent() as Control).visible = not LoamTouchControls.is_in_use()
	_time.text = "Day %d, %02d:%02d" % [LoamClock.day, LoamClock.hour, LoamClock.minute]
	if not LoamClock.auto_advance:
		_time.text += "  ·  turn-based"
	_objective.text = quest.objective()
	for index in party.members.size():
		_show_card(_cards.get_child(index).get_node(^"Rows"), party.members[index])


func tell(news: String) -> void:
	if news:
		_news.text = news
		_news_left = NEWS_SECONDS + news.length() / 30.0


func _show_card(rows: Node, member: Member) -> void:
	var health := member.health
	var title: Label = rows.get_node(^"Top/Title")
	var points: Label = rows.get_node(^"Top/Points")
	title.text = member.cut.title + (", sick" if member.sheet.has_effect(&"nausea") else "")
	title.self_modulate = Color.GRAY if health.is_dead() else member.cut.colour
	points.text = "%d / %d" % [ceili(health.health), health.max_health]
	if health.is_dead():
		points.text = "up in %d s" % ceili(member.respawn.remaining / LoamClock.real_seconds(1.0))
	(rows.get_node(^"Health") as Range).value = health.health / health.max_health
	(rows.get_node(^"Recovery") as Range).value = 0.0 if health.is_dead() else member.recovery.progress
	var mana: Range = rows.get_node(^"Mana")
	mana.value = member.sheet.get_value(&"mana") / maxf(member.sheet.get_maximum(&"mana"), 1.0)
	mana.modulate.a = float(member.cut.is_caster)
