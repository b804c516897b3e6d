@tool
@icon("../icons/LoamAutosave.svg")
class_name LoamAutosave
extends Node
## Saves the game to a slot at intervals, and when the player closes the window or leaves the app.
##
## Add it to your level, so that it does not run on the title screen. It does not save while every player is
## dead, since that would replace the save that they need, or in a game that another player hosts.

## Emitted just before each save. Set [member details] here.
signal saving
## Emitted after each save. If [param error] is not OK, [method LoamSave.get_error_message] has the reason.
signal saved(error: Error)

## The name of the slot.
@export var slot := "autosave"
## The real seconds of play between saves. Paused time does not count. At 0 there are no timed saves.
@export_range(0.0, 1800.0, 1.0, "or_greater", "suffix:s") var interval := 300.0
## If true, it also saves when the window is closed, and when a phone sends the game to the background.
@export var save_on_exit := true
## If false, saves wait until it is true again. Turn it off during a fight or a cutscene.
@export var enabled := true
## The group of the players.
@export var player_group := &"player"

## What each save passes to [method LoamSave.save_slot] as its details.
var details := {}

var _seconds := 0.0


# Unlike `_physics_process`, this is not replaced by a script that extends the node.
func _notification(what: int) -> void:
	if Engine.is_editor_hint():
		return
	match what:
		NOTIFICATION_ENTER_TREE:
			set_physics_process_internal(true)
		NOTIFICATION_INTERNAL_PHYSICS_PROCESS:
			_seconds += 1.0 / Engine.physics_ticks_per_second
			if interval > 0.0 and _seconds >= interval:
				save()
		NOTIFICATION_WM_CLOSE_REQUEST, NOTIFICATION_APPLICATION_PAUSED:
			if save_on_exit:
				save()
		NOTIFICATION_WM_GO_BACK_REQUEST:
			if save_on_exit and get_tree().quit_on_go_back:
				save()


## Saves now, as at a checkpoint, and starts the interval again. Returns [constant ERR_SKIP] if it may not.
func save() -> Error:
	var players := get_tree().get_nodes_in_group(player_group) if is_inside_tree() else []
	var are_dead := players and players.all(func(it: Node) -> bool: return LoamHealth._is_dead(it))
	if not enabled or are_dead or LoamNetwork._is_borrowed_game():
		return ERR_SKIP
	_seconds = 0.0
	saving.emit()
	var error := LoamSave.save_slot(slot, details)
	saved.emit(error)
	return error
