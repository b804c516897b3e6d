extends RefCounted
## Figures that walk on the spot, each with a ragdoll or without.

const Dummy := preload("../scripts/playground/dummy.gd")
const Software := preload("software.gd")
const Toys := preload("../scripts/toys.gd")
const COUNT := 20
const TICKS := 240


## Await it. Returns the median microseconds of a tick and its frame, up to drawing.
func run(tree: SceneTree, has_ragdolls: bool) -> int:
	var holder := Node3D.new()
	tree.root.add_child(holder)
	Toys.add_lawn(holder)
	for index in COUNT:
		var figure := Dummy.new()
		figure.animation = "walk"
		figure.position.x = 2.0 * index
		if has_ragdolls:
			figure.add_child(LoamRagdoll3D.new())
		holder.add_child(figure)
	var samples := PackedInt64Array()
	for tick in TICKS:
		await RenderingServer.frame_post_draw
		Software.let_finish()
		await tree.physics_frame
		var start := Time.get_ticks_usec()
		await RenderingServer.frame_pre_draw
		samples.append(Time.get_ticks_usec() - start)
	holder.free()
	samples.sort()
	return samples[TICKS >> 1]
