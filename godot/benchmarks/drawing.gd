extends SceneTree
## Counts the triangles and draw calls of two views of the default world at the high tier, with their
## shadows. It needs a renderer with compute shaders. On a real GPU it times them too.
##
##   godot --path godot --fixed-fps 60 -s benchmarks/drawing.gd

const Software := preload("software.gd")
const EYE_HEIGHT := 1.7
const TIMED_FRAMES := 200
## Each view's x and z, and the most triangles and draw calls that it may take.
const VIEWS: Dictionary[String, Vector4i] = {
	"The meadow": Vector4i(0, 0, 1_500_000, 300),
	"The wood": Vector4i(-238, -241, 2_500_000, 500),
}

var _viewport := SubViewport.new()
var _camera := Camera3D.new()
var _terrain := LoamTerrain3D.new()
var _grass := LoamGrass3D.new()


func _initialize() -> void:
	await process_frame
	root.disable_3d = true
	_viewport.size = Vector2i(320, 180) if Software.is_in_use() else Vector2i(1920, 1080)
	_viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var sky := LoamSky3D.new()
	sky.follow_clock = false
	_terrain.add_child(_grass)
	_terrain.add_child(LoamScatter3D.new())
	for node: Node in [_camera, _terrain, sky]:
		_viewport.add_child(node)
	root.add_child(_viewport)
	var is_met := true
	for label in VIEWS:
		is_met = await _measure(label, VIEWS[label]) and is_met
	quit(0 if is_met else 1)


func _measure(label: String, view: Vector4i) -> bool:
	_camera.position = Vector3(view.x, _terrain.height_at(view.x, view.y) + EYE_HEIGHT, view.y)
	_camera.reset_physics_interpolation()
	_terrain.finish_loading()
	var calls := await _count(Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME)
	# Godot counts all the blades that there is room for, so the grass counts its own.
	var blades := _grass._count_drawn_triangles()  # gdlint: ignore=private-method-call
	_grass.hide()
	var triangles := blades + await _count(Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME)
	_grass.show()
	var is_met := blades > 0 and triangles <= view.z and calls <= view.w
	var figures := [label, triangles / 1.0e6, calls, "meets" if is_met else "MISSES"]
	print("%s: %.2f million triangles in %d draw calls  %s its target" % figures)
	if not Software.is_in_use():
		print("  %.2f ms a frame at 1080p on %s" % [await _time(), RenderingServer.get_video_adapter_name()])
	return is_met


func _count(what: Viewport.RenderInfo) -> int:
	for frame in 3:
		await RenderingServer.frame_post_draw
	var seen := _viewport.get_render_info(Viewport.RENDER_INFO_TYPE_VISIBLE, what)
	return seen + _viewport.get_render_info(Viewport.RENDER_INFO_TYPE_SHADOW, what)


func _time() -> float:
	var times := PackedFloat64Array()
	RenderingServer.viewport_set_measure_render_time(_viewport.get_viewport_rid(), true)
	for frame in TIMED_FRAMES:
		await RenderingServer.frame_post_draw
		times.append(RenderingServer.viewport_get_measured_render_time_gpu(_viewport.get_viewport_rid()))
	times.sort()
	return times[TIMED_FRAMES >> 1]
