extends RigidBody3D
## A ball that goes off soon after it is added. Nobody trips over it.

const Toys := preload("../toys.gd")
const RADIUS := 0.18
const FUSE_SECONDS := 1.5

var _blast := LoamBlast3D.new()
var _paint := Toys.paint(Color(0.1, 0.1, 0.12))


func throw(parent: Node, from: Vector3, speed: Vector3) -> void:
	var shape := SphereShape3D.new()
	shape.radius = RADIUS
	var mesh := SphereMesh.new()
	mesh.radius = RADIUS
	mesh.height = 2.0 * RADIUS
	mesh.material = _paint
	mass = 10.0
	angular_damp = 12.0
	collision_layer = 2
	linear_velocity = speed
	add_child(_blast)
	Toys.add(parent, self, shape, mesh, from)
	_blast.detonated.connect(_burst)
	_blast.detonate(FUSE_SECONDS)


func _process(_delta: float) -> void:
	var is_lit := fposmod(6.0 * sqrt(_blast.get_time_left()), 1.0) < 0.4
	_paint.albedo_color = Toys.RED if is_lit else Color(0.1, 0.1, 0.12)


func _burst() -> void:
	var glow := Toys.paint(Color(1.0, 0.75, 0.3, 0.8))
	glow.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	glow.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	var flash := MeshInstance3D.new()
	flash.mesh = SphereMesh.new()
	flash.material_override = glow
	flash.position = position
	add_sibling(flash)
	var fade := flash.create_tween().set_parallel().set_trans(Tween.TRANS_CUBIC).set_ease(Tween.EASE_OUT)
	fade.tween_property(flash, ^"scale", Vector3.ONE * _blast.radius, 0.4)
	fade.tween_property(glow, ^"albedo_color:a", 0.0, 0.4)
	fade.chain().tween_callback(flash.queue_free)
	queue_free()
