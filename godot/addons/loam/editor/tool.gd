@tool
extends EditorNode3DGizmoPlugin
## What the viewport tools share: modes, the mouse as a point in the node's space, and undo.
##
## A tool changes the node as the mouse moves, between `begin()` and `commit()`, which is one step of undo.

signal mode_changed

## How near a right click must be to a handle, in pixels.
const REACH := 12.0
## A ray that meets a level farther away than this, in metres, has all but missed it.
const HORIZON := 2000.0

## The selected node, if it is one of this tool's.
var node: Node3D
## The tip of each of its buttons.
var modes: Dictionary[String, String] = {}
## Empty while the mouse only drags handles.
var mode := "":
	set(value):
		mode = value
		_enter_mode()
		mode_changed.emit()
## The height that a dungeon's items are drawn at.
var level := 0.0

var _type: String
var _is_pressed := false
var _object: Object
var _before: Dictionary[StringName, Variant] = {}


func _init(type: String) -> void:
	_type = type
	create_handle_material("handles")
	var dot := EditorInterface.get_editor_theme().get_icon(&"EditorCurveHandle", &"EditorIcons")
	create_handle_material("second_handles", false, dot)


func _get_gizmo_name() -> String:
	return _type


func _has_gizmo(candidate: Node3D) -> bool:
	return candidate.is_class(_type)


func edit(selected: Node3D) -> void:
	if is_instance_valid(node):
		node.update_gizmos()
	node = selected
	mode = ""
	if node:
		node.update_gizmos()


## Says whether the editor should ignore the event.
func take_input(camera: Camera3D, event: InputEvent) -> bool:
	var motion := event as InputEventMouseMotion
	var button := event as InputEventMouseButton
	if event.is_action_pressed(&"ui_cancel") and mode:
		if _is_pressed:
			commit("", true)
		_is_pressed = false
		mode = ""
	elif motion and _is_pressed:
		_drag(camera, motion.position)
	elif not button:
		return false
	elif button.button_index == MOUSE_BUTTON_RIGHT:
		# During a drag, it cancels.
		var is_dragging := button.button_mask & MOUSE_BUTTON_MASK_LEFT != 0
		return button.pressed and not is_dragging and _remove_at(camera, button.position)
	elif button.button_index != MOUSE_BUTTON_LEFT or button.alt_pressed:
		return false
	elif button.pressed and mode:
		_is_pressed = _press(camera, button.position)
	elif _is_pressed:
		_is_pressed = false
		_release()
	else:
		return not mode.is_empty() or (button.pressed and _click(camera, button.position))
	return true


func begin(object: Object, properties: Array[StringName]) -> void:
	_object = object
	_before.clear()
	for property in properties:
		_before[property] = object.get(property)


## What a property was when the change began.
func before(property: StringName) -> Variant:
	return _before[property]


func commit(action: String, cancel := false) -> void:
	var changed: Array[StringName] = []
	for property in _before:
		if _object and _object.get(property) != _before[property]:
			changed.append(property)
	if cancel:
		for property in changed:
			_object.set(property, _before[property])
	elif changed:
		var undo := EditorInterface.get_editor_undo_redo()
		undo.create_action(action, UndoRedo.MERGE_DISABLE, node)
		# A plan in a file of its own would otherwise go into another history than its scene.
		undo.force_fixed_history()
		for property in changed:
			undo.add_do_property(_object, property, _object.get(property))
			undo.add_undo_property(_object, property, _before[property])
		undo.commit_action(false)
	_object = null
	_before.clear()


## Where the mouse is at a height in the node's space, as x and z. It is `Vector2.INF` if it points away.
func on_level(camera: Camera3D, mouse: Vector2, height: float) -> Vector2:
	var ray := _ray(camera, mouse)
	var hit: Variant = Plane(Vector3.UP, height).intersects_segment(ray[0], ray[1])
	if hit == null:
		return Vector2.INF
	var point: Vector3 = hit
	return Vector2(point.x, point.z)


## How far above `point` the mouse is.
func above(camera: Camera3D, mouse: Vector2, point: Vector3) -> float:
	var ray := _ray(camera, mouse)
	var pole := Vector3.UP * 100.0
	return (
		Geometry3D.get_closest_points_between_segments(point - pole, point + pole, ray[0], ray[1])[0].y
		- point.y
	)


## The index of the point that is under the mouse, or -1.
func under_mouse(camera: Camera3D, mouse: Vector2, points: PackedVector3Array) -> int:
	var found := -1
	var nearest := REACH * EditorInterface.get_editor_scale()
	for index in points.size():
		var point := node.to_global(points[index])
		var gap := (
			INF if camera.is_position_behind(point) else camera.unproject_position(point).distance_to(mouse)
		)
		if gap < nearest:
			found = index
			nearest = gap
	return found


static func raised(point: Vector2, height: float) -> Vector3:
	return Vector3(point.x, height, point.y)


## Lines that show through walls, in pairs of points.
static func draw_lines(gizmo: EditorNode3DGizmo, lines: PackedVector3Array, colour: Color) -> void:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	material.no_depth_test = true
	material.disable_fog = true
	material.albedo_color = colour
	gizmo.add_lines(lines, material)


func draw_handles(gizmo: EditorNode3DGizmo, points: PackedVector3Array, are_second := false) -> void:
	if points:
		gizmo.add_handles(
			points, get_material("second_handles" if are_second else "handles"), [], false, are_second
		)


## Lets a click on these triangles select the node.
static func add_target(gizmo: EditorNode3DGizmo, faces: PackedVector3Array) -> void:
	# The editor holds the last gizmo under the mouse even after its node is freed, and a tool that is freed
	# before that gizmo crashes on the node. So each gizmo keeps its tool alive.
	gizmo.set_meta(&"tool", gizmo.get_plugin())
	var mesh := TriangleMesh.new()
	if faces and mesh.create_from_faces(faces):
		gizmo.add_collision_triangles(mesh)


func _ray(camera: Camera3D, mouse: Vector2) -> PackedVector3Array:
	var origin := camera.project_ray_origin(mouse)
	var reach := HORIZON + (camera.far if camera.projection == Camera3D.PROJECTION_ORTHOGONAL else 0.0)
	return [node.to_local(origin), node.to_local(origin + camera.project_ray_normal(mouse) * reach)]


## In no mode, the left button went down. Says whether that did something. Godot tells a gizmo only of drags.
func _click(_camera: Camera3D, _mouse: Vector2) -> bool:
	return false


func _enter_mode() -> void:
	pass


## In a mode, the left button went down. Says whether a drag follows.
func _press(_camera: Camera3D, _mouse: Vector2) -> bool:
	return false


func _drag(_camera: Camera3D, _mouse: Vector2) -> void:
	pass


func _release() -> void:
	commit("Draw " + mode)


## Says whether there was anything under the mouse to remove.
func _remove_at(_camera: Camera3D, _mouse: Vector2) -> bool:
	return false
