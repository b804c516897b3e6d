extends RefCounted
## Builds a rigged soldier, as a modelling tool would export one: a skeleton, a skinned mesh and animations.
## He faces +z. His tunic and shield are pale, so that a tint shows on them.

const CLOTH := Color(0.95, 0.95, 0.95)
const STEEL := Color(0.7, 0.78, 0.75)
const SKIN := Color(0.9, 0.85, 0.62)
const LEATHER := Color(0.36, 0.3, 0.22)
## Each bone's parent, and where it begins.
const BONES: Dictionary[String, Array] = {
	"Root": ["", Vector3.ZERO],
	"Chest": ["Root", Vector3(0, 0.85, 0)],
	"ArmL": ["Chest", Vector3(0.3, 1.34, 0)],
	"ArmR": ["Chest", Vector3(-0.3, 1.34, 0)],
	"LegL": ["Root", Vector3(0.12, 0.8, 0)],
	"LegR": ["Root", Vector3(-0.12, 0.8, 0)],
	"FootL": ["LegL", Vector3(0.12, 0.05, 0)],
	"FootR": ["LegR", Vector3(-0.12, 0.05, 0)],
}
## Each box's bone, middle, size and colour.
const BOXES: Array[Array] = [
	["Chest", Vector3(0, 1.06, 0), Vector3(0.46, 0.68, 0.28), CLOTH],
	["Chest", Vector3(0, 0.92, 0), Vector3(0.48, 0.08, 0.3), LEATHER],
	["Chest", Vector3(0, 1.53, 0.01), Vector3(0.24, 0.26, 0.24), SKIN],
	["Chest", Vector3(0, 1.65, -0.01), Vector3(0.29, 0.16, 0.3), STEEL],
	["Chest", Vector3(0, 1.78, -0.03), Vector3(0.05, 0.12, 0.3), CLOTH],
	["ArmL", Vector3(0.3, 1.12, 0), Vector3(0.13, 0.54, 0.14), SKIN],
	["ArmL", Vector3(0.33, 1.0, 0.14), Vector3(0.42, 0.62, 0.06), CLOTH],
	["ArmR", Vector3(-0.3, 1.12, 0), Vector3(0.13, 0.54, 0.14), SKIN],
	["ArmR", Vector3(-0.3, 0.88, 0.4), Vector3(0.03, 0.08, 0.8), STEEL],
	["LegL", Vector3(0.12, 0.45, 0), Vector3(0.17, 0.7, 0.18), LEATHER],
	["LegR", Vector3(-0.12, 0.45, 0), Vector3(0.17, 0.7, 0.18), LEATHER],
	["FootL", Vector3(0.12, 0.05, 0.04), Vector3(0.18, 0.1, 0.28), LEATHER],
	["FootR", Vector3(-0.12, 0.05, 0.04), Vector3(0.18, 0.1, 0.28), LEATHER],
]
## Each animation's seconds, and for each bone its turns about x, evenly spaced, in radians.
const MOVES: Dictionary[String, Array] = {
	"idle": [2.0, {"Chest": [0.0, 0.04, 0.0], "ArmR": [-0.3, -0.4, -0.3]}],
	"walk":
	[
		0.8,
		{
			"Chest": [0.08, 0.08],
			"ArmL": [0.1, -0.4, 0.1],
			"ArmR": [-0.9, -0.2, -0.9],
			"LegL": [-0.55, 0.55, -0.55],
			"LegR": [0.55, -0.55, 0.55],
			"FootL": [0.55, -0.55, 0.55],
			"FootR": [-0.55, 0.55, -0.55],
		}
	],
	"strike":
	[0.6, {"Chest": [0.0, -0.2, 0.35, 0.0], "ArmR": [-0.8, -2.6, -0.3, -0.4], "ArmL": [-0.3, -0.3]}],
	"death": [0.7, {"Root": [0.0, -0.25, -1.48], "ArmL": [0.0, -1.0, -2.4], "ArmR": [0.0, -1.5, -0.2]}],
}


static func build() -> PackedScene:
	var skeleton := Skeleton3D.new()
	for bone_name in BONES:
		var parent: String = BONES[bone_name][0]
		var start: Vector3 = BONES[bone_name][1] - (BONES[parent][1] if parent else Vector3.ZERO)
		var bone := skeleton.add_bone(bone_name)
		skeleton.set_bone_parent(bone, skeleton.find_bone(parent))
		skeleton.set_bone_rest(bone, Transform3D(Basis.IDENTITY, start))
	skeleton.reset_bone_poses()
	for child: Node in [_make_look(skeleton), _make_animator()]:
		skeleton.add_child(child)
		child.owner = skeleton
	var scene := PackedScene.new()
	scene.pack(skeleton)
	skeleton.free()
	return scene


static func _make_look(skeleton: Skeleton3D) -> MeshInstance3D:
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	for part in BOXES:
		var box := BoxMesh.new()
		box.size = part[2]
		var arrays := box.get_mesh_arrays()
		var bone_name: String = part[0]
		var colour: Color = part[3]
		surface.set_bones([skeleton.find_bone(bone_name), 0, 0, 0])
		surface.set_weights([1.0, 0.0, 0.0, 0.0])
		surface.set_color(colour)
		for index: int in arrays[Mesh.ARRAY_INDEX]:
			var normal: Vector3 = arrays[Mesh.ARRAY_NORMAL][index]
			var corner: Vector3 = part[1] + arrays[Mesh.ARRAY_VERTEX][index]
			surface.set_normal(normal)
			surface.add_vertex(corner)
	surface.index()
	var material := StandardMaterial3D.new()
	material.vertex_color_use_as_albedo = true
	material.vertex_color_is_srgb = true
	var look := MeshInstance3D.new()
	look.mesh = surface.commit()
	look.material_override = material
	look.skeleton = ^".."
	return look


static func _make_animator() -> AnimationPlayer:
	var library := AnimationLibrary.new()
	for move in MOVES:
		var clip := Animation.new()
		clip.length = MOVES[move][0]
		var turns: Dictionary = MOVES[move][1]
		for bone: String in turns:
			var angles: Array = turns[bone]
			var track := clip.add_track(Animation.TYPE_ROTATION_3D)
			clip.track_set_path(track, ".:" + bone)
			for key in angles.size():
				var angle: float = angles[key]
				var time := clip.length * key / (angles.size() - 1)
				clip.rotation_track_insert_key(track, time, Quaternion(Vector3.RIGHT, angle))
		library.add_animation(move, clip)
	var animator := AnimationPlayer.new()
	animator.add_animation_library(&"", library)
	return animator
