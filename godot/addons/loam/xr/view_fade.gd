extends MeshInstance3D
## Darkens the view for a teleport, and while the head is in a wall or beyond one. It is a child of the
## camera.

const _PROBE := preload("probe.gd")
const SHADER := preload("../shaders/view_fade.gdshader")
## What must be clear round the eyes, or the near plane would cut through it, in metres.
const HEAD_RADIUS := 0.1
const CLEARING_SECONDS := 0.15

## From 0 to 1.
var fade := 0.0:
	set(value):
		fade = value
		_show()
var is_walled := false

var _wall := 0.0
var _body: PhysicsBody3D
var _capsule: CapsuleShape3D
var _probe: _PROBE
var _near_probe: _PROBE
var _ball := CapsuleShape3D.new()
var _material := ShaderMaterial.new()


func _init(body: PhysicsBody3D, capsule: CapsuleShape3D, is_own: Callable) -> void:
	_body = body
	_capsule = capsule
	# An enemy that comes close is no wall.
	_probe = _PROBE.new(func(node: Node) -> bool: return node is CharacterBody3D or is_own.call(node), false)
	# Nor is a ball that flies past, though a swinging door is.
	_near_probe = _PROBE.new(
		func(node: Node) -> bool: return node is RigidBody3D or _probe._is_own.call(node), false
	)
	_material.shader = SHADER
	_material.render_priority = Material.RENDER_PRIORITY_MAX
	material_override = _material
	mesh = QuadMesh.new()
	cast_shadow = SHADOW_CASTING_SETTING_OFF
	ignore_occlusion_culling = true
	visible = false
	# A head moves in a pause too.
	process_mode = PROCESS_MODE_ALWAYS


func get_darkness() -> float:
	return maxf(fade, _wall)


func _physics_process(delta: float) -> void:
	var eyes := global_position
	var feet := _body.global_position
	var radius := HEAD_RADIUS * XRServer.world_scale
	if not is_equal_approx(_ball.radius, radius):
		_ball.radius = radius
		_ball.height = radius * 2.0
	var neck := feet + Vector3.UP * clampf(eyes.y - feet.y, _capsule.radius, _capsule.height - radius)
	_probe.begin(self, _body.collision_mask)
	_near_probe.begin(self, _body.collision_mask)
	if not _body.can_process():
		fade = move_toward(fade, 0.0, delta / CLEARING_SECONDS)
	is_walled = not _near_probe.is_free(_ball, eyes) or not _probe.between(neck, eyes).is_empty()
	_wall = 1.0 if is_walled else move_toward(_wall, 0.0, delta / CLEARING_SECONDS)
	_show()


func _show() -> void:
	visible = get_darkness() > 0.0
	if visible:
		extra_cull_margin = XRServer.world_scale
		_material.set_shader_parameter(&"darkness", get_darkness())
