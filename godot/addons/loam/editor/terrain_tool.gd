@tool
extends "tool.gd"
## The terrain's brushes. A stroke, from a press to its release, is one step of undo.

const _CURSOR_POINTS := 48
## A drag dabs each time that it has gone this share of the radius.
const _SPACING := 0.25
const _MAX_DABS_A_MOVE := 64
## At full strength, a dab raises the ground by this share of the radius.
const _RISE := 0.1
const _MAX_RAMP := 511.0

## In metres.
var radius := 8.0
## From 0 to 1.
var strength := 0.5
var biome := 0
var layer := 0

var _cursor := Vector3.INF
var _start := Vector3.ZERO
var _last := Vector3.ZERO
var _is_reversed := false
var _old_edits: LoamTerrainEdits


func _init() -> void:
	super("LoamTerrain3D")
	modes = {
		"Raise": "Drag to raise the ground. Hold Shift to lower it.",
		"Lower": "Drag to lower the ground. Hold Shift to raise it.",
		"Flatten": "Drag to bring the ground to the height at which you pressed.",
		"Smooth": "Drag to even out bumps and edges.",
		"Ramp": "Drag from one end of a straight slope to the other.",
		"Biome": "Drag to paint a biome. Hold Shift to erase the paint.",
		"Layer": "Drag to paint a ground layer. Hold Shift to erase the paint.",
		"Hole": "Drag to cut a hole. Hold Shift to close it.",
		"Grass": "Drag to add grass. Hold Shift to erase it.",
		"Scatter": "Drag to add trees and rocks. Hold Shift to erase them.",
	}


func take_input(camera: Camera3D, event: InputEvent) -> bool:
	var mouse := event as InputEventMouse
	if mouse and mode:
		_is_reversed = mouse.shift_pressed
		_cursor = _ground_under(camera, mouse.position)
		node.update_gizmos()
	return super(camera, event)


func commit(action: String, cancel := false) -> void:
	var edits := _terrain().edits
	if cancel:
		edits.copy_from(_old_edits)
		return
	var new_edits := LoamTerrainEdits.new()
	new_edits.copy_from(edits)
	var undo := EditorInterface.get_editor_undo_redo()
	undo.create_action(action, UndoRedo.MERGE_DISABLE, node)
	undo.force_fixed_history()
	undo.add_do_method(edits, &"copy_from", new_edits)
	undo.add_undo_method(edits, &"copy_from", _old_edits)
	undo.commit_action()


func _redraw(gizmo: EditorNode3DGizmo) -> void:
	gizmo.clear()
	if gizmo.get_node_3d() != node or not mode or not _cursor.is_finite():
		return
	var lines := PackedVector3Array()
	for index in 2 * _CURSOR_POINTS:
		var angle := ceilf(index / 2.0) * TAU / _CURSOR_POINTS
		var point := _cursor + Vector3.RIGHT.rotated(Vector3.UP, angle) * radius
		lines.append(Vector3(point.x, _terrain().height_at(point.x, point.z), point.z))
	var is_ramp := _is_pressed and mode == "Ramp"
	lines.append_array([_cursor, _start if is_ramp else _cursor + Vector3.UP * radius * strength / 2.0])
	draw_lines(gizmo, node.global_transform.affine_inverse() * lines, Color(1.0, 0.8, 0.3))


func _enter_mode() -> void:
	_cursor = Vector3.INF
	if is_instance_valid(node):
		node.update_gizmos()


func _press(_camera: Camera3D, _mouse: Vector2) -> bool:
	if not _cursor.is_finite():
		return false
	if not _terrain().edits:
		_terrain().edits = _new_edits()
	_old_edits = LoamTerrainEdits.new()
	_old_edits.copy_from(_terrain().edits)
	_start = _cursor
	_dab(_start)
	return true


func _drag(_camera: Camera3D, _mouse: Vector2) -> void:
	var step := radius * _SPACING
	for count in _MAX_DABS_A_MOVE:
		var way := (_cursor - _last) * Vector3(1.0, 0.0, 1.0)
		if not way.is_finite() or way.length() < step:
			return
		_dab(_last + way.normalized() * step)


func _release() -> void:
	if mode == "Ramp" and _cursor.is_finite():
		_terrain().ramp(_start, _start.move_toward(_cursor, _MAX_RAMP), radius)
	commit(mode + " Terrain")


func _dab(point: Vector3) -> void:
	_last = point
	var amount := -strength if _is_reversed else strength
	match mode:
		"Raise":
			_terrain().sculpt(point, radius, amount * radius * _RISE)
		"Lower":
			_terrain().sculpt(point, radius, -amount * radius * _RISE)
		"Flatten":
			_terrain().flatten(Vector3(point.x, _start.y, point.z), radius, strength)
		"Smooth":
			_terrain().smooth(point, radius, strength)
		"Biome":
			_terrain().paint_biome(point, radius, -1 if _is_reversed else biome, strength)
		"Layer" when layer < _terrain().get_layer_count():
			_terrain().paint_layer(point, radius, -1 if _is_reversed else layer, strength)
		"Hole" when _is_reversed:
			_terrain().fill_hole(point, radius)
		"Hole":
			_terrain().cut_hole(point, radius)
		"Grass":
			_terrain().paint_grass(point, radius, amount)
		"Scatter":
			_terrain().paint_scatter(point, radius, amount)


## Over a hole, it keeps to the level that it last had.
func _ground_under(camera: Camera3D, mouse: Vector2) -> Vector3:
	var ray := node.global_transform * _ray(camera, mouse)
	var hit := _terrain().intersect_ray(ray[0], ray[1])
	var on_plane: Variant = Plane(Vector3.UP, level).intersects_segment(ray[0], ray[1])
	if hit and not (mode == "Hole" and _is_pressed and on_plane):
		var point: Vector3 = hit["position"]
		level = point.y
		return point
	return on_plane if on_plane and mode == "Hole" else Vector3.INF


## In a file beside the scene. In a scene that has no file yet, it is built in.
func _new_edits() -> LoamTerrainEdits:
	var edits := LoamTerrainEdits.new()
	var stem := EditorInterface.get_edited_scene_root().scene_file_path.get_basename()
	var path := stem + "_edits.res"
	var number := 1
	while FileAccess.file_exists(path):
		number += 1
		path = "%s_edits_%d.res" % [stem, number]
	if stem and ResourceSaver.save(edits, path) == OK:
		edits.take_over_path(path)
	EditorInterface.mark_scene_as_unsaved()
	return edits


func _terrain() -> LoamTerrain3D:
	return node as LoamTerrain3D
