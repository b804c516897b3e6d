extends RefCounted
## Slack ropes that sag onto a floor, while one end of each is swung.

const Stock := preload("baselines/rope.gd")
const Software := preload("software.gd")
const Toys := preload("../scripts/toys.gd")
const COUNT := 50
const LENGTH := 10.0
const LINKS := 40
const TICKS := 240

## The most that a rope was too long in the last run, once it had fallen, as a share of its length.
var stretch: float


## Await it. Returns the median microseconds of a tick and its frame, up to drawing. `passes` is 0 for Loam's.
func run(tree: SceneTree, passes: int, is_drawn: bool, count: int = COUNT) -> int:
	var holder := Node3D.new()
	tree.root.add_child(holder)
	Toys.add_box(holder, StaticBody3D.new(), Vector3.DOWN / 2.0, Vector3(200, 1, 200), Toys.GRASS)
	var ends: Array[Node3D] = []
	var ropes: Array[Node3D] = []
	for index in count:
		ends.append(Node3D.new())
		ends[index].position = Vector3(7.5, 2.5, index)
		holder.add_child(ends[index])
		ropes.append(_make_rope(Vector3(0, 2.5, index), ends[index], passes))
		ropes[index].visible = is_drawn
		holder.add_child(ropes[index])
	var samples := PackedInt64Array()
	stretch = 0.0
	for tick in TICKS:
		await RenderingServer.frame_post_draw
		Software.let_finish()
		await tree.physics_frame
		var start := Time.get_ticks_usec()
		for end in ends:
			end.position.x = 7.5 + sin(tick / 30.0)
		await RenderingServer.frame_pre_draw
		if tick >= TICKS >> 1:
			samples.append(Time.get_ticks_usec() - start)
			var points: PackedVector3Array = ropes[0].call(&"get_points")
			stretch = maxf(stretch, _length_of(points) / LENGTH - 1.0)
	holder.free()
	samples.sort()
	return samples[samples.size() >> 1]


func _make_rope(start: Vector3, end: Node3D, passes: int) -> Node3D:
	if passes > 0:
		var stock := Stock.new()
		stock.passes = passes
		stock.end = end
		stock.lay(start, LENGTH, LINKS)
		return stock
	var rope := LoamRope3D.new()
	rope.position = start
	rope.length = LENGTH
	rope.end_node = end
	return rope


func _length_of(points: PackedVector3Array) -> float:
	var length := 0.0
	for index in points.size() - 1:
		length += points[index].distance_to(points[index + 1])
	return length
