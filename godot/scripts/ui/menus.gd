extends "screens.gd"
## The screens of a game under way. The game is paused while one is open.

signal told(news: String)
signal loaded

const Party := preload("../game/party.gd")
const Session := preload("../game/session.gd")
const Sheet := preload("sheet.gd")

@export var party: Party

@onready var _pause: Control = $Pause
@onready var _sheet: Sheet = $Sheet
@onready var _defeat: Control = $Defeat
@onready var _ending: Control = $Ending


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"quick_load"):
		_load()
	elif _defeat.visible or _ending.visible:
		return
	elif event.is_action_pressed(&"quick_save"):
		_save()
	elif is_open() and _is_one_of(event, [&"ui_cancel", &"pause", &"party"]):
		back()
	elif event.is_action_pressed(&"pause"):
		open(_pause)
	elif event.is_action_pressed(&"party"):
		show_party()


func open(screen: Control) -> void:
	for button: Button in [%Load, %Retry]:
		button.visible = Session.has_save()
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


func show_defeat() -> void:
	open(_defeat)


func show_ending() -> void:
	open(_ending)


func _is_one_of(event: InputEvent, actions: Array[StringName]) -> bool:
	return actions.any(event.is_action_pressed)


func _follow() -> void:
	get_tree().paused = is_open()
	Input.mouse_mode = Input.MOUSE_MODE_VISIBLE if is_open() else Input.MOUSE_MODE_CAPTURED


func _save() -> void:
	var fault := Session.save_game()
	close()
	told.emit("Not saved: " + fault if fault else "Saved.")


func _load() -> void:
	var fault := Session.load_game() if Session.has_save() else "there is no save yet."
	if fault.is_empty():
		loaded.emit()
	if not party.is_wiped_out():
		close()
	told.emit("Not loaded: " + fault if fault else "Loaded.")


func _show_settings() -> void:
	open($Settings as Control)


func _go_to_title() -> void:
	Session.go_to_title(get_tree())


func _quit() -> void:
	get_tree().quit()
