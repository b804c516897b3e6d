extends "baselines/avoidance.gd"
## Loam's side of the crossing, laid out and judged by the baseline's own code.

const Arena := preload("baselines/arena.gd")
const JUDGED_TICKS := 1200


## Await it. Returns the median microseconds of the first `ticks` whole frames, so that filling the MultiMesh
## counts too. [member stats] is for the first 20 s.
func run_crowd(tree: SceneTree, count: int, ticks: int, with_floor: bool) -> int:
	lay_out(count)
	var crowd := LoamCrowd3D.new()
	crowd.agent_radius = RADIUS
	crowd.max_speed = SPEED
	if with_floor:
		var slab := BoxShape3D.new()
		slab.size = Vector3(100.0, 1.0, count * SPACING / RANKS)
		Arena.add_body(crowd, StaticBody3D.new(), slab, Vector3(0.0, -0.5, slab.size.z / 4.0))
	tree.root.add_child(crowd)
	crowd.set_agent_goals(crowd.add_agents(positions), goals)
	var samples := PackedInt64Array()
	await tree.physics_frame
	for tick in JUDGED_TICKS:
		var start := Time.get_ticks_usec()
		await tree.physics_frame
		positions = crowd.get_positions()
		if tick < ticks:
			samples.append(Time.get_ticks_usec() - start)
		_sample(tick)
	crowd.free()
	_summarize()
	samples.sort()
	return samples[ticks >> 1]
