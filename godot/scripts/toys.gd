extends RefCounted
## Plain coloured shapes for the movement scenes.

const GRASS := Color(0.3, 0.42, 0.2)
const STONE := Color(0.62, 0.58, 0.52)
const RED := Color(0.85, 0.27, 0.18)
const BLUE := Color(0.2, 0.45, 0.85)
const GOLD := Color(0.95, 0.7, 0.2)


static func paint(colour: Color) -> StandardMaterial3D:
	var material := StandardMaterial3D.new()
	material.albedo_color = colour
	material.roughness = 0.8
	return material


## Gives `body` a shape and a mesh, and adds it to `parent` at `place`.
static func add(parent: Node, body: PhysicsBody3D, shape: Shape3D, mesh: Mesh, place: Vector3) -> void:
	var collider := CollisionShape3D.new()
	collider.shape = shape
	var look := MeshInstance3D.new()
	look.mesh = mesh
	body.add_child(collider)
	body.add_child(look)
	body.position = place
	parent.add_child(body)


static func add_box(parent: Node, body: PhysicsBody3D, place: Vector3, size: Vector3, colour: Color) -> void:
	var shape := BoxShape3D.new()
	shape.size = size
	var mesh := BoxMesh.new()
	mesh.size = size
	mesh.material = paint(colour)
	add(parent, body, shape, mesh, place)


## Its top is at y = 0.
static func add_lawn(parent: Node) -> void:
	add_box(parent, StaticBody3D.new(), Vector3.DOWN / 2.0, Vector3(4000.0, 1.0, 12000.0), GRASS)


## Draws a shot from `muzzle` to the chest of `target`, which fades.
static func flash_beam(muzzle: Node3D, target: Node3D) -> void:
	var way := target.global_position + Vector3.UP - muzzle.global_position
	var mesh := BoxMesh.new()
	var glow := paint(RED)
	glow.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	mesh.material = glow
	mesh.size = Vector3(0.1, 0.1, way.length())
	var beam := MeshInstance3D.new()
	beam.mesh = mesh
	beam.top_level = true
	beam.basis = Basis(Quaternion(Vector3.BACK, way.normalized()))
	beam.position = muzzle.global_position + way / 2.0
	muzzle.add_child(beam)
	var fade := beam.create_tween()
	fade.tween_property(beam, ^"scale", Vector3(0.1, 0.1, 1.0), 0.3)
	fade.tween_callback(beam.queue_free)
