extends SceneTree
## Times Loam and stock Godot at the same jobs, taking turns in one process, and prints the ratios.
##
##   godot --headless --path godot --fixed-fps 60 -s benchmarks/run.gd -- NAME...
##
## `ropes` and `ragdolls` upload meshes and poses, so they run without `--headless`.

const Crossing := preload("crossing.gd")
const Digging := preload("digging.gd")
const Entities := preload("entities.gd")
const Kinematic := preload("kinematic.gd")
const Ai := preload("ai.gd")
const Ragdolls := preload("ragdolls.gd")
const RouteLevels := preload("route_levels.gd")
const Routes := preload("routes.gd")
const Ropes := preload("ropes.gd")
const Scripted := preload("scripted.gd")
const Sheets := preload("sheets.gd")
const Shots := preload("shots.gd")
const Walkers := preload("walkers.gd")
const StockWalkers := preload("baselines/characters.gd")
const StockDungeon := preload("baselines/dungeon.gd")
const StockSheets := preload("baselines/sheets.gd")
const StockShots := preload("baselines/projectiles.gd")
const StockTerrain := preload("baselines/terrain.gd")
const ROUNDS := 11
const NO_TARGET := 0.0

var _missed_a_target := false


func _initialize() -> void:
	await process_frame
	var benchmarks: Dictionary[String, Callable] = {
		"terrain": _terrain,
		"digging": _digging,
		"bodies": _bodies,
		"dungeon": _dungeon,
		"characters": _characters,
		"crowd": _crowd,
		"routes": _routes,
		"ai": _ai,
		"shots": _shots,
		"sheets": _sheets,
		"entities": _entities,
		"ropes": _ropes,
		"ragdolls": _ragdolls,
	}
	var names := OS.get_cmdline_user_args()
	if names.is_empty() or not benchmarks.has_all(names):
		printerr("The benchmarks are: ", ", ".join(benchmarks.keys()))
		quit(2)
		return
	print("%s, %d threads" % [OS.get_processor_name(), OS.get_processor_count()])
	print("%-52s %10s %10s %8s" % ["", "Loam", "stock", "ratio"])
	for name in names:
		await benchmarks[name].call()
	quit(1 if _missed_a_target else 0)


func _terrain() -> void:
	var stock := StockTerrain.new()
	await _compare("1025² heights, against a get_noise_2d loop", _sample_heights, stock.run_loop, 10.0)
	await _compare("1025² heights, against that loop on every core", _sample_heights, stock.run_threaded)
	await _compare("1025² heights, against get_image (8 bit)", _sample_heights, stock.run_image)


func _digging() -> void:
	var still: Vector2 = await Digging.frames(self, false)
	var dug: Vector2 = await Digging.frames(self, true)
	print("%-52s %7.2f ms %7.2f ms" % ["A frame with a dig of 8 m radius, against none", dug.x, still.x])
	_require("  The dig costs the main thread %.2f ms, against 1" % (dug.x - still.x), dug.x - still.x < 1.0)
	_require("  The 99th percentile is %.2f ms, against 16.7" % dug.y, dug.y < 1000.0 / 60.0)
	var terrains: Array[LoamTerrain3D] = [Digging.edited(Digging.FAR_TILES), Digging.edited(0)]
	var label := "100,000 heights with 10,000 tiles edited, and without"
	await _compare(label, Digging.query.bind(terrains[0]), Digging.query.bind(terrains[1]), 0.91)
	for terrain in terrains:
		terrain.free()


func _bodies() -> void:
	var cases: Array[String] = [
		"loam 1000 4000", "stock 1000 4000", "loam 1000 16000", "loam 4000 4000", "stock 4000 4000"
	]
	var runs: Array[Array] = [[], [], [], [], []]
	for turn in 5:
		for index in cases.size():
			runs[index].append(_run_apart("benchmarks/bodies.gd", cases[index]))
	var costs: Array[Vector4] = []
	costs.assign(runs.map(_median_cost))
	var row := ["1,000 rigid bodies over 4 km, a tick", costs[0].x, costs[1].x, costs[1].x / costs[0].x]
	print("%-52s %7.2f ms %7.2f ms %7.1f×" % row)
	print(
		(
			"  %.0f MiB against %.0f, and ready in %.0f ms against %.0f"
			% [costs[0].y, costs[1].y, costs[0].z, costs[1].z]
		)
	)
	var wider := costs[2] / costs[0]
	var more := costs[3] / costs[0]
	var growth := "  %s: %.2f times the time, and %.2f times the memory"
	_require(growth % ["16 times the area", wider.x, wider.y], maxf(wider.x, wider.y) <= 1.25)
	# The engine's own time grows faster than the bodies, as they leave the processor's cache.
	var stock_growth := costs[4].x / costs[1].x
	var is_in_step := more.x <= 1.25 * maxf(stock_growth, 4.0) and more.y <= 5.0
	_require(growth % ["4 times the bodies", more.x, more.y], is_in_step)
	print("  For stock, that is %.2f times the time" % stock_growth)
	var lost := costs[0].w + costs[2].w + costs[3].w
	_require("  %d fell through" % lost, lost == 0)


## A tick's milliseconds, mebibytes, the milliseconds until it is ready, and the bodies that were lost.
func _run_apart(script: String, case: String) -> Vector4:
	var options := ["--headless", "--no-header", "--fixed-fps", "60", "-s", script]
	var arguments := PackedStringArray(options + ["--path", ProjectSettings.globalize_path("res://"), "--"])
	var output: Array[String] = []
	OS.execute(OS.get_executable_path(), arguments + case.split(" "), output)
	var cost: Dictionary[String, float] = {}
	var parsed: Dictionary = JSON.parse_string(output[0].substr(output[0].find("{")))
	cost.assign(parsed)
	return Vector4(cost["tick"] / 1000.0, cost["bytes"] / 1048576.0, cost["set_up"] / 1000.0, cost["lost"])


func _median_cost(runs: Array) -> Vector4:
	var cost := Vector4.ZERO
	for axis in 4:
		cost[axis] = _median(runs.map(func(run: Vector4) -> float: return run[axis]))
	return cost


func _dungeon() -> void:
	await _compare_plan("Dungeon of 1,000 rooms", "res://benchmarks/plans/grid_1000.json", 30.0)
	var path_1000 := "res://benchmarks/plans/grid_1000.json"
	await _compare(
		"  An edit to one room, against the whole",
		_edit_room.bind(path_1000),
		_load_plan.bind(path_1000),
		10.0
	)
	await _compare_plan("Dungeon of 14 rooms", "res://benchmarks/plans/meat_plant.json", NO_TARGET)
	var jobs: Array[Callable] = []
	for rooms: int in [1000, 10_000]:
		var path := "user://rooms_%d.json" % rooms
		LoamDungeonPlan.generate(1, rooms).save_json(path)
		jobs.append(_load_plan.bind(path))
	var growth := await _compare("Generated: 1,000 rooms, and then 10,000", jobs[0], jobs[1])
	_require("  Ten times the rooms takes %.1f times as long" % growth, growth <= 12.0)


func _characters() -> void:
	var loam := Walkers.new()
	var stock := StockWalkers.new()
	await _compare("1,000 characters, a tick", loam.run.bind(self), stock.run.bind(self), 15.0, 5)
	print("  Loam %s\n  stock %s" % [loam.stats, stock.stats])
	var blocking := loam.run.bind(self, 1000, 60, 3)
	await _compare(
		"The same, with only Loam's blocking each other", blocking, stock.run.bind(self), NO_TARGET, 3
	)
	var scripts: Array[Scripted] = [Scripted.new(), Scripted.new()]
	await _compare(
		"1,000 scripts that call move_and_slide, a tick",
		scripts[0].run.bind(self, "LoamCharacter3D"),
		scripts[1].run.bind(self, "CharacterBody3D"),
		6.0,
		5
	)
	print("  Loam %s\n  stock %s" % [scripts[0].stats, scripts[1].stats])
	var bare := Kinematic.new()
	await _compare(
		"For scale: no Loam, only setting positions", bare.run.bind(self), stock.run.bind(self), NO_TARGET, 3
	)


func _crowd() -> void:
	var loam := Crossing.new()
	var stock := Crossing.new()
	var stock_run := stock.run.bind(self, 10000, 600)
	for with_floor: bool in [false, true]:
		var label := (
			"The same, with only Loam's on a floor" if with_floor else "10,000 agents crossing, a tick"
		)
		await _compare(label, loam.run_crowd.bind(self, 10000, 600, with_floor), stock_run, 8.0, 3)
		var met: bool = loam.stats.closest >= 0.98 and loam.stats.arrived >= 0.99
		_missed_a_target = _missed_a_target or not met
		print("  Loam at 20 s %s  %s 0.98 and 99%%" % [loam.stats, "meets" if met else "MISSES"])
		print("  stock at 10 s %s" % stock.stats)


func _routes() -> void:
	var routes := Routes.new()
	await routes.set_up(self)
	var turns: Array[int] = [0, 0]
	await _compare(
		"1,000 paths on built tiles",
		_thousand.bind(routes, true, turns),
		_thousand.bind(routes, false, turns),
		1.0,
		3
	)
	var longer := routes.lengths.x / routes.lengths.y
	_require("  Loam's are %.3f times as long" % longer, longer <= 1.05)
	await _compare(
		"1,000 walkers with 1,000 goals, a tick", routes.walk.bind(true), routes.walk.bind(false), 10.0, 1
	)
	print("  They got %.1f m on average, against %.1f" % [routes.walked.x, routes.walked.y])
	routes.tear_down()
	var ends := routes.places.duplicate()
	ends.sort()
	var level := RouteLevels.of_faces(routes.faces)
	await _first_route("on the level", level, ends[0], ends[-1], routes.places[0])
	print("  Godot's navigation mesh takes %.0f ms to bake" % (routes.bake_usec / 1000.0))
	await _first_route(
		"in a 512² maze",
		RouteLevels.maze(),
		Vector3(1.5, 0, 1.5),
		Vector3(509.5, 0, 509.5),
		Vector3(256.5, 0, 256.5)
	)
	var land := RouteLevels.land()
	root.add_child(land)
	ends = [land.nearest_dry_ground(0, 0), land.nearest_dry_ground(1800, 900)]
	await _first_route("over 2 km of land", land, ends[0], ends[1], ends[0] + Vector3.RIGHT * 30.0)


func _thousand(routes: Routes, is_loam: bool, turns: Array[int]) -> float:
	return 1000.0 * routes.query(is_loam, turns)


func _first_route(where: String, level: Node3D, from: Vector3, to: Vector3, door: Vector3) -> void:
	var cost: Vector2 = await Routes.first_route(self, level, from, to, door)
	_require(
		"A first route %s: %d ticks, the slowest %.2f ms, against 4" % [where, cost.y, cost.x], cost.x <= 4.0
	)


func _ai() -> void:
	var loam := Ai.new()
	var stock := Ai.new()
	await _compare(
		"1,000 brains with sight, a tick",
		loam.run_brains.bind(self, true),
		stock.run_brains.bind(self, false),
		5.0,
		5
	)
	_require("  Loam %s\n  stock %s" % [loam.stats, stock.stats], loam.agrees_with(stock))
	await _compare(
		"1,000 trees of built-in nodes, a tick",
		loam.run_trees.bind(self, true),
		stock.run_trees.bind(self, false),
		5.0,
		5
	)
	_require("  Loam %s\n  stock %s" % [loam.stats, stock.stats], loam.agrees_with(stock))


func _shots() -> void:
	var loam := Shots.new()
	var stock := StockShots.new()
	await _compare("5,000 shots, a tick", loam.run.bind(self), stock.run.bind(self), 3.0, 7)
	var hits: Array[int] = [loam.stats.hits, stock.stats.hits]
	_require("  %d hits against %d" % hits, absi(hits[0] - hits[1]) < 0.02 * hits[1])


func _sheets() -> void:
	var loam := Sheets.new()
	var stock := StockSheets.new()
	var label := "10,000 sheets with five timed effects, 100 ticks"
	var hundred := func(job: Callable) -> float: return 100.0 * await job.call(self, 10000)
	await _compare(label, hundred.bind(loam.run), hundred.bind(stock.run), 20.0, 5)
	_require("  Loam's sums %s\n  stock's %s" % [loam.totals, stock.totals], loam.totals == stock.totals)


func _entities() -> void:
	var jobs := Entities.new(100000)
	var compare := func(label: String, job: Callable, target: float, rounds: int) -> void:
		await _compare(
			label,
			func() -> float: return job.call(true),
			func() -> float: return job.call(false),
			target,
			rounds
		)
		if jobs.results[true] != jobs.results[false]:
			_require("  The two sides differ", false)
	await compare.call("100,000 entities, a move", jobs.move, 20.0, ROUNDS)
	await compare.call("  The same, with one in ten left out", jobs.move.bind(true), NO_TARGET, ROUNDS)
	await compare.call("  The same, by three calls for each", jobs.move_each, NO_TARGET, 1)
	await compare.call("100,000 entities, spawned at once", jobs.spawn_many, 10.0, ROUNDS)
	await compare.call("  The same, by a call for each", jobs.spawn_each, NO_TARGET, 3)
	await compare.call("100,000 entities, a query after a change", jobs.query, 10.0, ROUNDS)
	var runs: Array[Array] = [[], []]
	for turn in 10:
		runs[turn % 2].append(_run_apart("benchmarks/entity_life.gd", "1000000" if turn % 2 else "100000"))
	var few := _median_cost(runs[0])
	var growth := _median_cost(runs[1]) / few
	print("  The life of 100,000 takes %.1f ms and %.1f MiB" % [few.x, few.y])
	var line := "  10 times the entities: %.1f times the time, and %.1f times the memory"
	_require(line % [growth.x, growth.y], maxf(growth.x, growth.y) <= 12.0)


func _ropes() -> void:
	root.disable_3d = true
	var loam := Ropes.new()
	var stock := Ropes.new()
	var passes := 0
	while passes == 0 or stock.stretch >= 0.02:
		passes += 1
		await stock.run(self, passes, false, 1)
	for is_drawn: bool in [true, false]:
		await _compare(
			"50 ropes, a tick and their meshes" if is_drawn else "The same, with no meshes",
			loam.run.bind(self, 0, is_drawn),
			stock.run.bind(self, passes, is_drawn),
			10.0 if is_drawn else NO_TARGET,
			5
		)
	var stretches := [100.0 * loam.stretch, 100.0 * stock.stretch, passes]
	_require("  Stretched by %.2f%%, against %.2f%% in %d passes" % stretches, loam.stretch < 0.02)


func _ragdolls() -> void:
	root.disable_3d = true
	var run := Ragdolls.new()
	await _compare(
		"20 ragdolls, and their animation alone",
		run.run.bind(self, true),
		run.run.bind(self, false),
		NO_TARGET,
		5
	)


func _compare_plan(label: String, path: String, target: float) -> void:
	var stock := StockDungeon.new()
	await _compare(label, _load_plan.bind(path), stock.run.bind(root, path), target)
	var dungeon := LoamDungeon3D.new()
	dungeon.load_plan(path)
	var counts: Array[int] = [
		dungeon.get_box_count(), stock.stats.boxes, dungeon.get_triangle_count(), stock.stats.triangles
	]
	dungeon.free()
	var line := "  %d boxes against %d, and %d triangles against %d" % counts
	if target == NO_TARGET:
		print(line)
	else:
		_require(line, counts[0] <= counts[1] and counts[2] <= 0.6 * counts[3])


func _require(line: String, is_met: bool) -> void:
	_missed_a_target = _missed_a_target or not is_met
	print(line, "  meets its target" if is_met else "  MISSES its target")


func _sample_heights() -> int:
	var terrain := LoamTerrain3D.new()
	var start := Time.get_ticks_usec()
	var heights := terrain.sample_heights(Vector2i.ZERO, Vector2i.ONE * StockTerrain.SIZE)
	var elapsed := Time.get_ticks_usec() - start
	assert(heights.size() == StockTerrain.SIZE * StockTerrain.SIZE)
	terrain.free()
	return elapsed


## From moving a wall and the ceiling to meshes and bodies in the world. It is the mean of many rooms.
func _edit_room(path: String) -> float:
	var dungeon := LoamDungeon3D.new()
	root.add_child(dungeon)
	dungeon.load_plan(path)
	var rooms := dungeon.plan.rooms
	var edited := range(7, rooms.size(), 37)
	var start := Time.get_ticks_usec()
	for index: int in edited:
		rooms[index].height += 1.0
		rooms[index].x += Vector2(0.0, 0.5)
		var errors := dungeon.get_plan_errors()
		assert(errors.is_empty())
	var elapsed := Time.get_ticks_usec() - start
	dungeon.free()
	return float(elapsed) / edited.size()


## From reading the file to meshes and bodies in the world, as the baseline is timed.
func _load_plan(path: String) -> int:
	var start := Time.get_ticks_usec()
	var dungeon := LoamDungeon3D.new()
	root.add_child(dungeon)
	var error := dungeon.load_plan(path)
	var elapsed := Time.get_ticks_usec() - start
	assert(error == OK)
	dungeon.free()
	return elapsed


## Each job returns its own microseconds. `target` is the least ratio that passes. Returns the ratio.
func _compare(
	label: String, loam: Callable, stock: Callable, target: float = NO_TARGET, rounds: int = ROUNDS
) -> float:
	var times: Array[PackedFloat64Array] = [[], []]
	for turn in rounds:
		for side in 2:
			var microseconds: float = await (stock if side else loam).call()
			times[side].append(microseconds / 1000.0)
			await process_frame
	var ours := _median(times[0])
	var theirs := _median(times[1])
	var met := theirs / ours >= target
	_missed_a_target = _missed_a_target or not met
	var verdict := (
		"  %s %s×" % ["meets" if met else "MISSES", String.num(target).trim_suffix(".0")]
		if target != NO_TARGET
		else ""
	)
	print("%-52s %7.2f ms %7.2f ms %7.1f×%s" % [label, ours, theirs, theirs / ours, verdict])
	return theirs / ours


func _median(times: PackedFloat64Array) -> float:
	times.sort()
	return times[times.size() >> 1]
