extends "screens.gd"
## The screens of a game under way. A solo game is paused while one is open.

signal told(news: String)
signal loaded

const Party := preload("../game/party.gd")
const Session := preload("../game/session.gd")
const Sheet := preload("sheet.gd")
const Slots := preload("slots.gd")

## The screen before a menu covered it.
var _picture: Image

@onready var party := LoamNetwork.get_local_player() as Party
@onready var _pause: Control = $Pause
@onready var _sheet: Sheet = $Sheet
@onready var _defeat: Control = $Defeat
@onready var _ending: Control = $Ending


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"quick_load") and Session.list_saves():
		_load()
	elif _defeat.visible or _ending.visible:
		return
	elif event.is_action_pressed(&"quick_save"):
		_save("Quick save")
	elif is_open() and [&"ui_cancel", &"pause", &"party"].any(event.is_action_pressed):
		back()
	elif event.is_action_pressed(&"pause"):
		open(_pause)
	elif event.is_action_pressed(&"party"):
		show_party()


func open(screen: Control) -> void:
	for button: Button in [%Load, %Retry]:
		button.visible = not (Session.list_saves().is_empty() or LoamNetwork.is_client())
	_picture = _picture if is_open() else LoamSave.capture_picture()
	super(screen)
	_follow()


func back() -> void:
	super()
	_follow()


func close() -> void:
	while is_open():
		back()
	_follow()


func show_party(allows_surgery := false) -> void:
	_sheet.prepare(party, allows_surgery)
	open(_sheet)


func show_trade(stock: LoamInventory, currency: StringName) -> void:
	var goods: LoamInventoryPanel = %Goods
	goods.inventory = party.inventory
	goods.other = stock
	goods.currency = currency
	open($Trade as Control)
	goods.focus_first()


func show_defeat() -> void:
	open(_defeat)


func show_ending() -> void:
	open(_ending)


func _follow() -> void:
	if not LoamNetwork.is_client():
		get_tree().paused = is_open() and LoamNetwork.get_players().size() == 1
	Input.mouse_mode = Input.MOUSE_MODE_VISIBLE if is_open() else Input.MOUSE_MODE_CAPTURED


func _show_slots(is_saving: bool) -> void:
	($Slots as Slots).prepare(is_saving, _save if is_saving else _load)
	open($Slots as Control)


func _save(slot: String) -> void:
	var error := LoamSave.save_slot(slot, {}, _picture if is_open() else null)
	close()
	told.emit("Not saved: " + LoamSave.get_error_message() if error else "Saved.")


func _load(slot := "") -> void:
	if Session.load_game(slot):
		loaded.emit()
		told.emit("Loaded. " + LoamSave.get_warning_message())
	else:
		told.emit("Not loaded: " + LoamSave.get_error_message())
	if not party.is_wiped_out():
		close()


func _show_settings() -> void:
	open($Settings as Control)


func _go_to_title() -> void:
	Session.go_to_title(get_tree())


func _quit() -> void:
	get_tree().quit()
