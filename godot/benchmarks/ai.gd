extends RefCounted
## Brains and behaviour trees, Loam's or the baseline's, in the same scenes.

const Arena := preload("baselines/arena.gd")
const Behavior := preload("baselines/behavior.gd")
const StockBrain := preload("baselines/brain.gd")
const Ticks := preload("baselines/ticks.gd")
const COUNT := 1000
const TICKS := 360
## The targets circle the points of a grid, so that about a quarter of the brains have one in their cone.
const GRID := 5
const SPACING := 40.0
## A guard: it flees when hurt, fights when alarmed, eats when it may, and otherwise walks between two posts.
const GUARD: Array = [
	"Selector",
	{"reactive": true},
	[
		"Sequence",
		{"reactive": true},
		["Less", {"key": &"health", "value": 25}],
		["Set", {"key": &"doing", "value": 1}],
		["Wait", {"seconds": 1.01}]
	],
	[
		"Sequence",
		{"reactive": true},
		["True", {"key": &"alarmed"}],
		[
			"Selector",
			{},
			["Cooldown", {"seconds": 1.01}, ["Set", {"key": &"doing", "value": 2}]],
			["Wait", {"seconds": 0.21}]
		]
	],
	[
		"Sequence",
		{},
		["Inverter", {}, ["True", {"key": &"on_duty"}]],
		["Cooldown", {"seconds": 4.01}, ["Set", {"key": &"doing", "value": 3}]]
	],
	[
		"Sequence",
		{},
		["Set", {"key": &"doing", "value": 4}],
		["Wait", {"seconds": 0.71}],
		["Set", {"key": &"doing", "value": 5}],
		["Wait", {"seconds": 0.91}]
	],
]

## How many were in each state at the end of the last run, which shows that both sides did the same.
var stats: Array[int] = []

var _arena := Arena.new()
var _tick := 0
var _targets: Array[Node3D] = []
var _brains: Array[StockBrain] = []
var _roots: Array[Behavior.Task] = []
var _blackboards: Array[Dictionary] = []


func agrees_with(other: Object) -> bool:
	var theirs: Array[int] = other.get(&"stats")
	return range(stats.size()).all(func(it: int) -> bool: return absi(stats[it] - theirs[it]) <= COUNT / 50.0)


## Await it. Returns the median microseconds of a whole physics tick.
func run_brains(tree: SceneTree, is_loam: bool) -> int:
	var holder := _arena.build(tree.root)
	for index in GRID * GRID:
		_targets.append(Node3D.new())
		holder.add_child(_targets[-1])
	var nodes: Array[Node3D] = []
	for point in _arena.open_points(COUNT):
		var brain: Node3D = LoamBrain3D.new() if is_loam else StockBrain.new()
		var cell := Vector2i(Vector2(point.x, point.z) / SPACING + Vector2.ONE * GRID / 2.0)
		brain.set(&"target", _targets[cell.y * GRID + cell.x])
		brain.position = point + Vector3.UP * 1.6
		brain.rotation.y = nodes.size() * 2.4
		holder.add_child(brain)
		nodes.append(brain)
		if not is_loam:
			brain.set(&"phase", nodes.size())
			_brains.append(brain)
	return await _time(tree, holder, _step_brains, func(index: int) -> int: return nodes[index].get(&"state"))


## The same.
func run_trees(tree: SceneTree, is_loam: bool) -> int:
	var holder := Node3D.new()
	tree.root.add_child(holder)
	for index in COUNT:
		_blackboards.append({&"health": 100, &"alarmed": false, &"on_duty": index % 2 == 0, &"doing": 0})
		var runner: Node = LoamBehaviorTree.new() if is_loam else Node.new()
		runner.set(&"blackboard", _blackboards[-1])
		runner.add_child(_grow(GUARD, _loam_node if is_loam else _stock_node))
		holder.add_child(runner)
		if not is_loam:
			_roots.append(runner.get_child(0))
	return await _time(tree, holder, _step_trees, func(index: int) -> int: return _blackboards[index].doing)


func _time(tree: SceneTree, holder: Node, step: Callable, state_of: Callable) -> int:
	_tick = 0
	await Ticks.median_usec(tree, TICKS, step)
	var usec := await Ticks.median_usec(tree, TICKS, step)
	stats = [0, 0, 0, 0, 0, 0]
	for index in COUNT:
		stats[state_of.call(index)] += 1
	for list: Array in [_targets, _brains, _roots, _blackboards]:
		list.clear()
	holder.free()
	return usec


func _step_brains() -> void:
	_tick += 1
	var now := _tick / 60.0
	# A tenth of a second at a time, so that walking them is a small part of the tick.
	for index in range(_tick % 6, _targets.size(), 6):
		var centre := (
			(Vector2(index % GRID, floorf(index / float(GRID))) - Vector2.ONE * (GRID - 1) / 2.0) * SPACING
		)
		var place := centre + Vector2.from_angle(now * 0.4 + index) * 10.0
		_targets[index].position = _arena.ground(place.x, place.y) + Vector3.UP
	for brain in _brains:
		brain.think(_tick, now)


func _step_trees() -> void:
	_tick += 1
	var now := _tick / 60.0
	for index in range(_tick % 250, COUNT, 250):
		var mood := (index * 7 + _tick) % 11
		_blackboards[index].alarmed = mood < 3
		_blackboards[index].health = 10 if mood == 10 else 100
	for index in _roots.size():
		_roots[index].tick(_blackboards[index], now)


func _grow(recipe: Array, make: Callable) -> Node:
	var node: Node = make.call(recipe[0])
	var settings: Dictionary = recipe[1]
	for property: String in settings:
		node.set(property, settings[property])
	for branch: Array in recipe.slice(2):
		var child := _grow(branch, make)
		node.add_child(child)
		var task := node as Behavior.Task
		if task:
			task.tasks.append(child)
	return node


func _loam_node(kind: String) -> Node:
	var node: Node = ClassDB.instantiate("LoamBT" + ("Condition" if kind in ["Less", "True"] else kind))
	if kind == "Less":
		node.set(&"comparison", LoamBTCondition.COMPARE_LESS)
	return node


func _stock_node(kind: String) -> Node:
	var classes: Dictionary[String, GDScript] = {
		"Inverter": Behavior.Inverter,
		"Cooldown": Behavior.Cooldown,
		"Wait": Behavior.Wait,
		"True": Behavior.IsTrue,
		"Less": Behavior.IsLess,
		"Set": Behavior.Write,
	}
	var node: Node = classes[kind].new() if kind in classes else Behavior.Series.new()
	if kind == "Selector":
		node.set(&"goes_on", Behavior.Status.FAILURE)
	return node
