@tool
extends RefCounted
## Builds the boxes that make up a door or a trap. They are internal children, so scenes do not save them.
##
## Each prop creates them in its member initialisers, because a script that extends the prop may override
## `_init`.


static func _material(colour: Color, glow: float) -> StandardMaterial3D:
	var result := StandardMaterial3D.new()
	result.albedo_color = colour
	result.roughness = 0.6
	result.emission_enabled = glow > 0.0
	result.emission = colour
	result.emission_energy_multiplier = glow
	return result


static func add_mesh(parent: Node3D, colour: Color, glow := 0.0) -> MeshInstance3D:
	var part := MeshInstance3D.new()
	var box := BoxMesh.new()
	box.material = _material(colour, glow)
	part.mesh = box
	if glow > 0.0:
		part.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	parent.add_child(part, false, Node.INTERNAL_MODE_FRONT)
	return part


static func add_shape(parent: Node3D) -> CollisionShape3D:
	var part := CollisionShape3D.new()
	part.shape = BoxShape3D.new()
	parent.add_child(part, false, Node.INTERNAL_MODE_FRONT)
	return part


## Makes a mesh or a shape fill a box.
static func fit(part: Node3D, box: AABB) -> void:
	var resource: Resource = part.get(&"mesh" if part is MeshInstance3D else &"shape")
	resource.set(&"size", box.size)
	part.position = box.get_center()


## Returns a box of this size whose bottom face is centred on `foot`.
static func standing(size: Vector3, foot := Vector3.ZERO) -> AABB:
	return AABB(foot - size * Vector3(0.5, 0.0, 0.5), size)
