extends SceneTree
## Times Loam's work on the main thread while a camera flies over the whole default world, and the grass
## on the GPU. It needs a renderer.
##
##   godot --path godot --fixed-fps 60 -s benchmarks/flight.gd -- [flight] [grass]

const StockGrass := preload("baselines/grass.gd")
const Software := preload("software.gd")
const SPEED := 30.0
const DISTANCE := 10000.0
const ALTITUDE := 3.0
## In milliseconds.
const BUDGET := 1.2
## A hill, a pit and a painted patch lie beside the way at each of these many metres.
const EDIT_SPACING := 100.0
## The most that memory may grow by, as a share of its peak in the first kilometre.
const MAX_GROWTH := 0.03
const GRASS_TARGET := 100.0
const GRASS_FRAMES := 600
## With the greatest range, this density makes a million candidate blades.
const MILLION_DENSITY := 425.0

var _missed_a_target := false
var _camera := Camera3D.new()
var _terrain: LoamTerrain3D
var _clock := Stopwatch.new()


## Times a frame from the start of its tick to the end of its last `_process`, and then the grass.
class Stopwatch:
	extends Node
	var began := 0
	var processing_ms := 0.0
	var grass_ms := 0.0
	var _drawing_began := 0

	# Loam connects to this signal after `_init` and before `_ready`.
	func _init() -> void:
		RenderingServer.frame_pre_draw.connect(func() -> void: _drawing_began = Time.get_ticks_usec())

	func _ready() -> void:
		RenderingServer.frame_pre_draw.connect(
			func() -> void: grass_ms = (Time.get_ticks_usec() - _drawing_began) / 1000.0
		)
		get_tree().physics_frame.connect(func() -> void: began = Time.get_ticks_usec())
		# Loam's hidden node has this priority too, and is earlier in the tree.
		process_priority = (1 << 31) - 1

	func _process(_delta: float) -> void:
		processing_ms = (Time.get_ticks_usec() - began) / 1000.0


func _initialize() -> void:
	await process_frame
	# Everything is still uploaded and placed. A software driver would take seconds to draw each frame.
	root.disable_3d = true
	_camera.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	root.add_child(_camera)
	root.add_child(_clock)
	var names := OS.get_cmdline_user_args()
	if names.is_empty() or "grass" in names:
		await _grass()
	if names.is_empty() or "flight" in names:
		await _flight()
	quit(1 if _missed_a_target else 0)


func _flight() -> void:
	await _add_terrain([LoamGrass3D.new(), LoamScatter3D.new(), LoamFish3D.new(), LoamSky3D.new()])
	_edit_the_way()
	var times := PackedFloat64Array()
	times.resize(roundi(DISTANCE / SPEED * 60.0))
	var peaks := PackedFloat64Array()
	peaks.resize(roundi(DISTANCE / 1000.0))
	for frame in times.size():
		await _fly_to(frame * SPEED / 60.0)
		times[frame] = _clock.processing_ms + _clock.grass_ms
		if frame % 50 == 0:
			var kilometre := int(frame * SPEED / 60.0 / 1000.0)
			peaks[kilometre] = maxf(peaks[kilometre], _resident_megabytes())
	_terrain.free()
	times.sort()
	var worst_percent := times[int(times.size() * 0.99)]
	var figures := [times[times.size() >> 1], worst_percent, times[-1]]
	_report(
		"A frame of the flight: median %.2f ms, 99th percentile %.2f ms, worst %.1f ms" % figures,
		worst_percent < BUDGET
	)
	print("Peak memory in each kilometre, in MB: ", Array(peaks).map(roundi))
	var early: float = peaks[0]
	var late: float = Array(peaks.slice(1)).max()
	_report(
		"Growth after the first: %.1f%%" % (100.0 * (late / early - 1.0)), late <= early * (1.0 + MAX_GROWTH)
	)


func _edit_the_way() -> void:
	for step in roundi(DISTANCE / EDIT_SPACING):
		var place := Vector3(0.6, 0.0, -0.8) * (step + 0.5) * EDIT_SPACING
		_terrain.sculpt(place + Vector3.RIGHT * 20.0, 16.0, 6.0)
		_terrain.sculpt(place, 8.0, -2.0)
		_terrain.paint_biome(place + Vector3.LEFT * 20.0, 16.0, LoamTerrain3D.BIOME_STEPPE)
	_terrain.finish_loading()


func _grass() -> void:
	var grass := LoamGrass3D.new()
	await _add_terrain([grass])
	var heights := _terrain.sample_heights(Vector2i.ZERO, Vector2i(257, 257))
	var stock := PackedFloat64Array()
	var total := 0.0
	for frame in GRASS_FRAMES:
		await _fly_to(frame * SPEED / 60.0)
		total += _clock.grass_ms
		if frame % 60 == 0:
			stock.append(StockGrass.new().run(heights, 257) / 1000.0)
	stock.sort()
	var figures := [total / GRASS_FRAMES, stock[5], stock[5] * GRASS_FRAMES / total]
	_report(
		"Grass on the main thread: %.3f ms a frame, against %.0f ms for 250,000 blades: %.0f×" % figures,
		stock[5] * GRASS_FRAMES / total >= GRASS_TARGET
	)
	grass.density = MILLION_DENSITY
	grass.view_distance = 256.0
	await _time_on_the_gpu()
	_terrain.free()


func _time_on_the_gpu() -> void:
	var device := RenderingServer.get_rendering_device()
	if not device:
		print("This renderer has no compute pass to time.")
		return
	var times := PackedFloat64Array()
	for frame in 30:
		await process_frame
		device.capture_timestamp("grass begins")
		await RenderingServer.frame_pre_draw
		device.capture_timestamp("grass ends")
		for index in device.get_captured_timestamps_count():
			if device.get_captured_timestamp_name(index) == "grass ends":
				var nanoseconds := device.get_captured_timestamp_gpu_time(index)
				times.append((nanoseconds - device.get_captured_timestamp_gpu_time(index - 1)) / 1.0e6)
	times.sort()
	if times.is_empty() or times[0] <= 0.0:
		_report("The GPU gave no timestamps.", false)
	elif Software.is_in_use():
		print(
			(
				"%s is a software driver, so its %d timings are not reported."
				% [device.get_device_name(), times.size()]
			)
		)
	else:
		var median := times[times.size() >> 1]
		_report(
			"Placing and culling a million blades on %s: %.3f ms" % [device.get_device_name(), median],
			median < 1.0
		)


func _add_terrain(children: Array[Node]) -> void:
	_terrain = LoamTerrain3D.new()
	for child in children:
		_terrain.add_child(child)
	root.add_child(_terrain)
	_camera.position = Vector3.UP * (_terrain.height_at(0.0, 0.0) + ALTITUDE)
	_terrain.finish_loading()
	# The first frame compiles the grass's shader.
	await RenderingServer.frame_post_draw


## Returns when a frame has been drawn, at no more than 60 a second.
func _fly_to(metres: float) -> void:
	var place := Vector2(0.6, -0.8) * metres
	var ground := maxf(_terrain.height_at(place.x, place.y), _terrain.get_water_level())
	_camera.position = Vector3(place.x, ground + ALTITUDE, place.y)
	Software.let_finish()
	OS.delay_usec(maxi(0, 16667 - (Time.get_ticks_usec() - _clock.began)))
	await RenderingServer.frame_post_draw


## Of the whole process, since Godot's own counters miss what Rust and the driver allocate.
func _resident_megabytes() -> float:
	var output: Array[String] = []
	OS.execute("ps", ["-o", "rss=", "-p", str(OS.get_process_id())], output)
	return output[0].to_float() / 1024.0


func _report(line: String, is_met: bool) -> void:
	_missed_a_target = _missed_a_target or not is_met
	print(line, "  meets its target" if is_met else "  MISSES its target")
