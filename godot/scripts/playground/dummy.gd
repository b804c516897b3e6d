extends Skeleton3D
## A wooden figure 1.8 m tall that faces -z. It makes its own bones, skinned mesh and animations: `idle`,
## `walk` and `wave`.

const Toys := preload("../toys.gd")
## Each bone's parent, where it starts and ends, and its radius. One that ends in L has a twin.
const BONES: Dictionary[String, Array] = {
	"Hips": ["", Vector3(0, 0.92, 0), Vector3(0, 1.06, 0), 0.15],
	"Chest": ["Hips", Vector3(0, 1.2, 0), Vector3(0, 1.35, 0), 0.165],
	"Head": ["Chest", Vector3(0, 1.62, 0), Vector3(0, 1.68, 0), 0.12],
	"ArmL": ["Chest", Vector3(-0.22, 1.42, 0), Vector3(-0.27, 1.16, 0), 0.055],
	"ForearmL": ["ArmL", Vector3(-0.27, 1.14, 0), Vector3(-0.29, 0.86, 0), 0.048],
	"ThighL": ["Hips", Vector3(-0.1, 0.86, 0), Vector3(-0.11, 0.52, 0), 0.08],
	"ShinL": ["ThighL", Vector3(-0.11, 0.48, 0), Vector3(-0.11, 0.1, 0), 0.062],
	"FootL": ["ShinL", Vector3(-0.11, 0.05, 0.02), Vector3(-0.11, 0.05, -0.14), 0.05],
}
## For each bone that an animation turns: the axis, the mean angle, the swing, and the phase in turns.
const MOVES: Dictionary[String, Dictionary] = {
	"idle":
	{
		"Chest": [Vector3.UP, 0.0, 0.06, 0.0],
		"ForearmL": [Vector3.RIGHT, 0.2, 0.05, 0.0],
		"ForearmR": [Vector3.RIGHT, 0.2, 0.05, 0.5],
	},
	"walk":
	{
		"Chest": [Vector3.UP, 0.0, 0.12, 0.0],
		"ArmL": [Vector3.RIGHT, 0.0, 0.5, 0.5],
		"ArmR": [Vector3.RIGHT, 0.0, 0.5, 0.0],
		"ForearmL": [Vector3.RIGHT, 0.5, 0.2, 0.5],
		"ForearmR": [Vector3.RIGHT, 0.5, 0.2, 0.0],
		"ThighL": [Vector3.RIGHT, 0.15, 0.4, 0.0],
		"ThighR": [Vector3.RIGHT, 0.15, 0.4, 0.5],
		"ShinL": [Vector3.RIGHT, -0.45, 0.45, 0.75],
		"ShinR": [Vector3.RIGHT, -0.45, 0.45, 0.25],
	},
	"wave":
	{
		"Head": [Vector3.BACK, 0.0, 0.1, 0.0],
		"ArmR": [Vector3.BACK, 2.0, 0.15, 0.0],
		"ForearmR": [Vector3.BACK, 0.7, 0.5, 0.0],
	},
}
const KEYS := 12

@export var animation := "idle"
@export var colour := Toys.GOLD

var animator := AnimationPlayer.new()


func _init() -> void:
	for bone in BONES:
		_add_bone(bone, "L")
		if bone.ends_with("L"):
			_add_bone(bone, "R")
	reset_bone_poses()
	var library := AnimationLibrary.new()
	for move in MOVES:
		library.add_animation(move, _make_animation(MOVES[move]))
	animator.add_animation_library(&"", library)
	add_child(animator)


func _ready() -> void:
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	for bone in get_bone_count():
		if has_bone_meta(bone, &"length"):
			_add_flesh(surface, bone)
	var look := MeshInstance3D.new()
	look.mesh = surface.commit()
	look.material_override = Toys.paint(colour)
	look.skeleton = ^".."
	add_child(look)
	animator.play(animation)


func _add_bone(left_name: String, side: String) -> void:
	var plan := BONES[left_name]
	var parent_name: String = plan[0]
	var mirror := Vector3(1.0 if side == "L" else -1.0, 1.0, 1.0)
	var start: Vector3 = plan[1] * mirror
	var bone := add_bone(_on_side(left_name, side))
	var parent := find_bone(_on_side(parent_name, side))
	var above := get_bone_global_rest(parent).origin if parent >= 0 else Vector3.ZERO
	set_bone_parent(bone, parent)
	set_bone_rest(bone, Transform3D(Basis.IDENTITY, start - above))
	set_bone_meta(bone, &"length", plan[2] * mirror - start)
	set_bone_meta(bone, &"radius", plan[3])


func _add_flesh(surface: SurfaceTool, bone: int) -> void:
	var length: Vector3 = get_bone_meta(bone, &"length")
	var capsule := CapsuleMesh.new()
	capsule.radius = get_bone_meta(bone, &"radius")
	capsule.height = length.length() + 2.0 * capsule.radius
	capsule.radial_segments = 12
	capsule.rings = 4
	var turn := Basis(Quaternion(Vector3.UP, length.normalized()))
	var middle := get_bone_global_rest(bone).origin + length / 2.0
	var arrays := capsule.get_mesh_arrays()
	var points: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	var normals: PackedVector3Array = arrays[Mesh.ARRAY_NORMAL]
	surface.set_bones([bone, 0, 0, 0])
	surface.set_weights([1.0, 0.0, 0.0, 0.0])
	for index: int in arrays[Mesh.ARRAY_INDEX]:
		surface.set_normal(turn * normals[index])
		surface.add_vertex(middle + turn * points[index])


static func _on_side(left_name: String, side: String) -> String:
	return left_name.trim_suffix("L") + side if left_name.ends_with("L") else left_name


static func _make_animation(swings: Dictionary) -> Animation:
	var clip := Animation.new()
	clip.loop_mode = Animation.LOOP_LINEAR
	for bone: String in swings:
		var track := clip.add_track(Animation.TYPE_ROTATION_3D)
		var axis: Vector3 = swings[bone][0]
		var phase: float = swings[bone][3]
		clip.track_set_path(track, ".:" + bone)
		for key in KEYS:
			var time := float(key) / KEYS
			var angle: float = swings[bone][1] + swings[bone][2] * sin(TAU * (time + phase))
			clip.rotation_track_insert_key(track, time, Quaternion(axis, angle))
	return clip
