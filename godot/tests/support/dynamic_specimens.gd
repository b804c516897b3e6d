extends "game_specimens.gd"
## The part of `specimens.gd` that is about water, ropes, ragdolls and blasts.

const DYNAMICS := {
	"LoamBlast3D": {"impulse": 5.0},
	"LoamRagdoll3D": {"limb_mass": 2.0, "collision_layer": 2},
	"LoamRope3D": {"length": 2.0},
	"LoamWater3D": {"density": 3000.0},
}


## An upright neck and head.
func skeleton():
	var bones = Skeleton3D.new()
	for name in ["Neck", "Head"]:
		var bone = bones.add_bone(name)
		bones.set_bone_parent(bone, bone - 1)
		bones.set_bone_rest(bone, Transform3D(Basis.IDENTITY, Vector3.UP * 0.7))
	bones.reset_bone_poses()
	return bones


func works_loam_blast_3d(blast, props):
	var crate = add(Props.box(Vector3.RIGHT, Vector3.ONE, RigidBody3D.new()), props)
	await ticks(2)
	blast.detonate()
	await ticks(2)
	return absf(crate.linear_velocity.x - 4.5) < 0.2


func works_loam_ragdoll_3d(doll, _props):
	await ticks(10)
	var head = doll.get_limb("Head")
	return (
		head.mass == 2.0
		and Props.ray(doll, Vector3(0, 1.6, -2), Vector3(0, 1.6, 0), 2).get("collider") == head
	)


func works_loam_rope_3d(rope, _props):
	await ticks(10)
	return rope.get_points()[-1].distance_to(Vector3.DOWN * 2) < 0.05


func works_loam_water_3d(_water, props):
	var crate = add(made(Props.box(Vector3.DOWN, Vector3.ONE, RigidBody3D.new()), {"mass": 1500.0}), props)
	await ticks(20)
	return crate.position.y > -0.9
