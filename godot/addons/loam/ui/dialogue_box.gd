@icon("../icons/LoamDialogueBox.svg")
class_name LoamDialogueBox
extends CanvasLayer
## A dialogue box at the bottom of the screen, with the speaker's portrait.
##
## It shows a conversation from its start to its end, in place of any [LoamDialogueBubble3D], and takes the
## same input. A bubble or [method LoamDialogue.start] starts one. Text is never parsed as BBCode.

const _OPTIONS := preload("options.gd")
const _SCENE := preload("dialogue_box.tscn")
const _THEME := preload("theme.tres")
const _GROUP := &"_loam_dialogue_boxes"

## The dialogue to show. If empty, the box shows whichever conversation in the scene tree started last.
@export var dialogue: LoamDialogue
## Pictures by name. A line shows the one named by its ink tag [code]portrait[/code], or else by its speaker.
@export var portraits: Dictionary[String, Texture2D] = {}
## The box's greatest width, in pixels.
@export_range(200.0, 2000.0, 1.0, "or_greater", "suffix:px") var max_width := 820.0
## The gap between the box and the bottom of the screen, in pixels.
@export_range(0.0, 400.0, 1.0, "or_greater", "suffix:px") var margin := 24.0
## Replaces Loam's default theme.
@export var theme: Theme

## The instance ids of those that are under way, oldest first.
var _started: Array[int] = []
var _shown: Array = []
var _panel := _add_panel()
var _portrait: TextureRect = _panel.get_node(^"%Portrait")
var _speaker: Label = _panel.get_node(^"%Speaker")
var _text: Label = _panel.get_node(^"%Text")
var _options: _OPTIONS = _panel.get_node(^"%Options")


static func _shows(source: LoamDialogue) -> bool:
	var has_it := func(box: LoamDialogueBox) -> bool: return box.get_shown_dialogue() == source
	return source.is_inside_tree() and source.get_tree().get_nodes_in_group(_GROUP).any(has_it)


# Unlike `_ready` and `_process`, this is not replaced by a script that extends the box.
func _notification(what: int) -> void:
	match what:
		NOTIFICATION_ENTER_TREE:
			add_to_group(_GROUP)
			set_process_internal(true)
			get_tree().node_added.connect(_follow)
			for node in get_tree().root.find_children("", "LoamDialogue", true, false):
				_follow(node)
		NOTIFICATION_EXIT_TREE:
			get_tree().node_added.disconnect(_follow)
		NOTIFICATION_INTERNAL_PROCESS:
			_show()
		NOTIFICATION_PAUSED, NOTIFICATION_DISABLED:
			_panel.hide()


## Returns the dialogue whose conversation the box is showing, or [code]null[/code].
func get_shown_dialogue() -> LoamDialogue:
	while _started and not _is_under_way(instance_from_id(_started[-1])):
		_started.pop_back()
	var source := dialogue if is_instance_valid(dialogue) else null
	if not source and _started:
		source = instance_from_id(_started[-1])
	return source if visible and _is_under_way(source) else null


func _is_under_way(object: Object) -> bool:
	var source := object as LoamDialogue
	return source and source.is_inside_tree() and source.is_under_way() and not source._is_anothers()


func _add_panel() -> Control:
	var panel: Control = _SCENE.instantiate()
	(panel.get_node(^"%Options") as _OPTIONS).chosen.connect(_choose)
	add_child(panel, false, INTERNAL_MODE_FRONT)
	return panel


func _follow(node: Node) -> void:
	var source := node as LoamDialogue
	if source and not source.started.is_connected(_note_start):
		source.started.connect(_note_start.bind(source.get_instance_id()))
	if source and source.is_under_way():
		_note_start(source.get_instance_id())


func _note_start(id: int) -> void:
	_started.erase(id)
	_started.append(id)


func _show() -> void:
	var source := get_shown_dialogue()
	_panel.visible = source != null
	if not source:
		_shown = []
		return
	var options := source.get_options()
	var line := [source.get_line_id(), source.get_speaker(), source.get_text(), options]
	if line != _shown:
		_shown = line
		_speaker.text = source.get_speaker()
		_speaker.visible = not _speaker.text.is_empty()
		_text.text = source.get_text()
		_options.list(options, _text.custom_minimum_size.x)
	_portrait.texture = portraits.get(source.get_portrait())
	_portrait.visible = _portrait.texture != null
	_options.refresh(true, _panel)
	if _panel.theme != (theme if theme else _THEME):
		_panel.theme = theme if theme else _THEME
	# Anchored, so that it grows upwards in the frame in which its text wraps.
	var half := minf(max_width, get_viewport().get_visible_rect().size.x - 32.0) / 2.0
	_panel.offset_left = -half
	_panel.offset_right = half
	_panel.offset_top = -margin
	_panel.offset_bottom = -margin


func _choose(index: int) -> void:
	var source := get_shown_dialogue()
	# The line may have changed since it was drawn.
	if source and index < source.get_options().size():
		source.choose(index)
