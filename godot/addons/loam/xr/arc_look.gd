@tool
extends RefCounted
## Draws a teleport arc and its marker, as internal children: dots and a ring if valid, and crosses if
## invalid.

const DOTS := preload("../shaders/arc_dots.gdshader")
const MARKER := preload("../shaders/arc_marker.gdshader")
## A dot's width at the hand, and what each metre from there adds, so that the far end stays in sight.
const DOT_SIZE := 0.02
const DOT_GROWTH := 0.011
## The cross at a hand that may not aim, and how far the marker floats, in metres.
const REFUSAL_SIZE := 0.06
const HOVER := 0.03
const FLOATS_A_DOT := 12

var dots := MultiMeshInstance3D.new()
var marker := MeshInstance3D.new()

var _buffer := PackedFloat32Array()
var _is_valid := false


func _init(arc: Node3D, capacity: int) -> void:
	dots.multimesh = MultiMesh.new()
	dots.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	dots.multimesh.mesh = QuadMesh.new()
	dots.multimesh.instance_count = capacity
	_buffer.resize(capacity * FLOATS_A_DOT)
	marker.mesh = PlaneMesh.new()
	_adopt(arc, dots, DOTS)
	_adopt(arc, marker, MARKER)


## Also hides the marker.
func draw(points: PackedVector3Array, is_valid: bool) -> void:
	_is_valid = is_valid
	marker.hide()
	dots.visible = not points.is_empty()
	if points.is_empty():
		return
	var size := XRServer.world_scale
	var bounds := AABB()
	var width := (DOT_SIZE if points.size() > 1 else REFUSAL_SIZE) * size
	for index in points.size():
		var place := points[index] - points[0]
		var start := index * FLOATS_A_DOT
		for axis in 3:
			_buffer[start + axis * 5] = width + DOT_GROWTH * place.length()
			_buffer[start + axis * 4 + 3] = place[axis]
		bounds = bounds.expand(place)
	dots.transform = Transform3D(Basis.IDENTITY, points[0])
	dots.multimesh.custom_aabb = bounds.grow(width + DOT_GROWTH * bounds.size.length())
	dots.multimesh.buffer = _buffer
	dots.multimesh.visible_instance_count = points.size()
	_set_uniform(dots, &"is_valid", is_valid)


## A ray that began inside something gives no normal.
func mark(point: Vector3, normal: Vector3, facing: Vector3, radius: float) -> void:
	var up := normal.normalized() if normal else Vector3.UP
	var ahead := facing.slide(up)
	var has_arrow := not ahead.is_zero_approx()
	var turn := Basis.looking_at(ahead, up) if has_arrow else Basis(Quaternion(Vector3.UP, up))
	var size := XRServer.world_scale
	# The ring is two thirds of the plane, which leaves room for the arrow.
	marker.transform = Transform3D(turn * (radius * size * 1.5), point + up * HOVER * size)
	marker.show()
	_set_uniform(marker, &"is_valid", _is_valid)
	_set_uniform(marker, &"has_arrow", has_arrow)


func _set_uniform(part: GeometryInstance3D, uniform: StringName, value: bool) -> void:
	(part.material_override as ShaderMaterial).set_shader_parameter(uniform, value)


func _adopt(arc: Node3D, part: GeometryInstance3D, shader: Shader) -> void:
	var material := ShaderMaterial.new()
	material.shader = shader
	part.material_override = material
	part.top_level = true
	part.visible = false
	part.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	part.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	arc.add_child(part, false, Node.INTERNAL_MODE_FRONT)
