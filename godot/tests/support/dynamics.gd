extends "saves.gd"
## What the tests of water, ropes, ragdolls and blasts put on their stage.

const Dummy := preload("res://scripts/playground/dummy.gd")
const RATES := [30, 60, 120]
const GRAVITY := 9.8


func use_rate(rate):
	afterwards(func(): Engine.physics_ticks_per_second = 60)
	Engine.physics_ticks_per_second = rate
	await ticks(2)


func clear():
	for child in stage.get_children():
		child.free()


func crate(centre, mass, size = Vector3.ONE):
	return add(made(Props.box(centre, size, RigidBody3D.new()), {"mass": mass}))


## Its surface is at y = 0.
func pool(settings = {}, size = Vector3(40, 10, 40)):
	return add(made(Props.box(Vector3.DOWN * size.y / 2.0, size, LoamWater3D.new()), settings))


func rope(start, settings = {}, parent = stage):
	return add(made(LoamRope3D.new(), settings.merged({"position": start})), parent)


func marker(place):
	return add(made(Marker3D.new(), {"position": place}))


## The ragdoll of a new figure, whose feet are at `place`.
func ragdoll(place = Vector3.ZERO, settings = {}, animation = "idle", parent = stage):
	var figure = made(Dummy.new(), {"position": place, "animation": animation})
	var node = add(made(LoamRagdoll3D.new(), settings), figure)
	add(figure, parent)
	return node


func blast(place, settings = {}, parent = stage):
	return add(made(LoamBlast3D.new(), settings.merged({"position": place})), parent)


func limbs_of(node):
	return node.get_children(true).filter(func(it): return it is RigidBody3D)


## The farthest that any limb is from where the animation has its bone.
func straying(node):
	var skeleton = node.get_skeleton()
	var gap = func(limb):
		var pose = skeleton.get_bone_global_pose(skeleton.find_bone(limb.name))
		return limb.global_position.distance_to(skeleton.global_transform * pose.origin)
	return limbs_of(node).map(gap).max()


func length_of(points):
	var sum = 0.0
	for index in points.size() - 1:
		sum += points[index].distance_to(points[index + 1])
	return sum
