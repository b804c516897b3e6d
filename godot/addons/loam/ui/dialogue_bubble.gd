@tool
@icon("../icons/LoamDialogueBubble3D.svg")
class_name LoamDialogueBubble3D
extends Node3D
## A speech bubble that shows a [LoamDialogue]. Place this node at the speaker's head.
##
## The numbered options are greyed out until the listener is within [member reach]. The player chooses with E,
## the number keys, the mouse or a gamepad. Each viewport shows one bubble: the one in conversation, or else
## the one that the camera points at most directly. Text is never parsed as BBCode.

const _SPEECH := preload("speech.gd")
const _PLAYERS := preload("players.gd")
const _SCENE := preload("speech.tscn")
## A listener's origin may be this many metres above or below the bubble, and count as level with it.
const _HEIGHT := 2.0
## In metres.
const _HEAD_RADIUS := 0.3
## In radians: how far from the middle of the view it opens, and by how much it must beat the one on show.
const _MAX_ANGLE := 0.6
const _MARGIN := 0.05
## A viewport's metadata by this name is the instance id of the one on show in it.
const _SHOWING := &"_loam_bubble"

## The dialogue to show. If empty, the bubble uses a child or sibling [LoamDialogue].
@export var dialogue: LoamDialogue:
	set(value):
		dialogue = value
		update_configuration_warnings()
## How close the listener must be to choose an option, in metres.
@export_range(0.0, 20.0, 0.1, "or_greater", "suffix:m") var reach := 3.5
## How close the listener must be for the bubble to appear, in metres. Moving farther away ends the
## conversation.
@export_range(0.0, 50.0, 0.1, "or_greater", "suffix:m") var view_distance := 7.0
## The listener is the nearest living [Node3D] in this group, or the camera if the group is empty.
@export var listener_group := &"player"
## Replaces Loam's default theme.
@export var theme: Theme

var _speech: _SPEECH
## The viewport that it last showed in.
var _view: Viewport
## Lowest wins. It is infinite when it may not show.
var _rank := INF


# Unlike `_ready` and `_process`, this is not replaced by a script that extends the bubble.
func _notification(what: int) -> void:
	match what:
		NOTIFICATION_ENTER_TREE:
			set_physics_process_internal(not Engine.is_editor_hint())
		NOTIFICATION_INTERNAL_PHYSICS_PROCESS:
			_compete()
		NOTIFICATION_INTERNAL_PROCESS:
			_show()
		NOTIFICATION_PAUSED, NOTIFICATION_DISABLED, NOTIFICATION_EXIT_TREE:
			_rank = INF
			_close()


func _get_configuration_warnings() -> PackedStringArray:
	return (
		[]
		if _find_dialogue()
		else ["This bubble has no dialogue to show. Add a LoamDialogue as a sibling, or set Dialogue."]
	)


## Returns true if this bubble is the one currently shown.
func is_shown() -> bool:
	return is_instance_valid(_view) and _shown_in(_view) == self


## Returns true if the listener is close enough to choose an option.
func is_in_reach() -> bool:
	return _distance() <= reach


func _find_dialogue() -> LoamDialogue:
	if is_instance_valid(dialogue):
		return dialogue
	for node: Node in get_children() + (get_parent().get_children() if get_parent() else []):
		if node is LoamDialogue:
			return node
	return null


func _shown_in(view: Viewport) -> LoamDialogueBubble3D:
	var id: int = view.get_meta(_SHOWING, 0)
	return instance_from_id(id) as LoamDialogueBubble3D


## Its own viewport's or, on a split screen, the listener's.
func _camera() -> Camera3D:
	var own := get_viewport().get_camera_3d()
	var listener: Node3D = null if own else _listener()
	return _PLAYERS.camera_of(listener) if listener else own


func _listener() -> Node3D:
	var is_here := func(player: Node) -> bool: return not LoamNetwork.is_remote(player)
	var players := get_tree().get_nodes_in_group(listener_group).filter(is_here)
	return _PLAYERS.nearest(players, global_position) if players else get_viewport().get_camera_3d()


func _distance() -> float:
	var listener := _listener() if is_inside_tree() else null
	if not listener:
		return INF
	var offset := listener.global_position - global_position
	return Vector3(offset.x, move_toward(offset.y, 0.0, _HEIGHT), offset.z).length()


func _compete() -> void:
	var was_engaged := _rank < 0.0
	var is_near := _distance() <= maxf(view_distance, reach)
	var source := _find_dialogue() if is_near or was_engaged else null
	_rank = _rank_of(source) if is_near and source and is_visible_in_tree() else INF
	var view := _camera().get_viewport() if _rank < INF else null
	if not view or (is_shown() and view != _view):
		_close()
	var rival := _shown_in(view) if view else null
	if view and (not rival or _rank < rival._rank - _MARGIN):
		if rival:
			rival._close()
		_view = view
		view.set_meta(_SHOWING, get_instance_id())
		set_process_internal(true)
	if was_engaged and source and not is_near:
		source.stop()


func _rank_of(source: LoamDialogue) -> float:
	var camera := _camera()
	if not camera or source._is_anothers() or source.get_line_id().is_empty():
		return INF
	var angle := (global_position - camera.global_position).angle_to(-camera.global_basis.z)
	var rank := angle + (0.0 if is_in_reach() else _MAX_ANGLE / 2.0)
	if source.is_under_way():
		return rank - TAU
	var is_ahead := angle < _MAX_ANGLE or (is_in_reach() and camera.is_position_in_frustum(global_position))
	return rank if is_ahead and _is_in_sight() else INF


## Walls count, but not characters or the speaker.
func _is_in_sight() -> bool:
	var listener := _listener()
	var camera := _camera()
	var from := Vector3(listener.global_position.x, camera.global_position.y, listener.global_position.z)
	var space := LoamTerrain3D._space_along(self, from, global_position, 0.0)
	var hit := space.intersect_ray(PhysicsRayQueryParameters3D.create(from, global_position)) if space else {}
	var wall: Node = hit.get("collider")
	var point: Vector3 = hit.get("position", global_position)
	return (
		not wall
		or wall is CharacterBody3D
		or wall.is_ancestor_of(self)
		or wall.is_ancestor_of(listener)
		or listener.is_ancestor_of(wall)
		or global_position.distance_to(point) < 0.5
	)


func _show() -> void:
	var source := _find_dialogue()
	var camera := _camera()
	if not source or not camera or not is_shown():
		return
	if LoamDialogueBox._shows(source):
		if is_instance_valid(_speech):
			_speech.hide()
		return
	if not is_instance_valid(_speech):
		_speech = _SCENE.instantiate()
		_speech.chosen.connect(_choose)
		var home: Node = self if _view == get_viewport() else _view
		home.add_child(_speech, false, INTERNAL_MODE_FRONT)
	var head := get_global_transform_interpolated().origin
	var screen := _view.get_visible_rect()
	_speech.show()
	_speech.show_line(source, is_in_reach(), theme)
	if camera.is_position_behind(head):
		_speech.point_at(Vector2(screen.size.x / 3.0, screen.size.y + 1.0), 0.0)
	else:
		var point := camera.unproject_position(head)
		var ear := camera.unproject_position(head + camera.global_basis.x * _HEAD_RADIUS)
		_speech.point_at(point, minf(point.distance_to(ear), screen.size.x / 8.0))


func _choose(index: int) -> void:
	var source := _find_dialogue()
	# The line may have changed since it was drawn.
	if source and index < source.get_options().size():
		source.choose(index)


func _close() -> void:
	if is_shown():
		_view.remove_meta(_SHOWING)
		set_process_internal(false)
		if is_instance_valid(_speech):
			_speech.hide()
			if _speech.get_parent() != self:
				_speech.queue_free()
				_speech = null
