extends SceneTree
## Renders the pictures that Steam and itch.io ask for, from a live scene. `scripts/store-art` runs it.
##
## Its user arguments are the title, the scene, the folder, the seed, the hour, a camera's path and a font's.
## Each has an equals sign before it, since Godot drops an empty one.

## Each picture's size, and the part of it that the title fills, as shares of that.
const PICTURES: Dictionary[String, Array] = {
	"steam_header_capsule": [Vector2i(920, 430), Rect2(0.08, 0.06, 0.84, 0.42)],
	"steam_small_capsule": [Vector2i(462, 174), Rect2(0.04, 0.06, 0.92, 0.88)],
	"steam_main_capsule": [Vector2i(1232, 706), Rect2(0.12, 0.06, 0.76, 0.36)],
	"steam_vertical_capsule": [Vector2i(748, 896), Rect2(0.07, 0.04, 0.86, 0.38)],
	"steam_page_background": [Vector2i(1438, 810), Rect2()],
	"steam_library_capsule": [Vector2i(600, 900), Rect2(0.07, 0.04, 0.86, 0.36)],
	"steam_library_header": [Vector2i(920, 430), Rect2(0.08, 0.06, 0.84, 0.42)],
	"steam_library_hero": [Vector2i(3840, 1240), Rect2()],
	"steam_library_logo": [Vector2i(1280, 720), Rect2(0.02, 0.04, 0.96, 0.92)],
	"itch_cover": [Vector2i(630, 500), Rect2(0.07, 0.05, 0.86, 0.38)],
}
const LOGO := "steam_library_logo"
## Ticks for bodies to land and characters to take their places, and frames for light and shadows to settle.
const SETTLING_TICKS := 30
const SETTLING_FRAMES := 3
## A wider picture than this gets no wider a view, in degrees.
const MAX_WIDTH := 105.0

var _view := SubViewport.new()
var _camera := Camera3D.new()
var _label := Label.new()


func _initialize() -> void:
	var arguments := Array(OS.get_cmdline_user_args()).map(func(it: String) -> String: return it.substr(1))
	var fault: String = await callv(&"_render", arguments)
	if fault:
		printerr("error: ", fault)
	if not _view.is_inside_tree():
		[_view, _camera, _label].map(func(node: Node) -> void: node.free())
	quit(1 if fault else 0)


func _render(
	title: String,
	scene: String,
	folder: String,
	world_seed: String,
	hour: String,
	camera: String,
	font: String
) -> String:
	scene = scene if scene else str(ProjectSettings.get_setting("application/run/main_scene"))
	if not (scene and ResourceLoader.exists(scene, "PackedScene")):
		return "the project has no scene '%s'. Name one with --scene." % scene
	if font and not ResourceLoader.exists(font, "Font"):
		return "the project has no font '%s'." % font
	await _open(scene, world_seed, hour.to_float())
	var source := current_scene.get_node_or_null(camera) as Camera3D if camera else root.get_camera_3d()
	if not source:
		return "the scene has no Camera3D%s." % (" at '%s'" % camera if camera else "")
	_set_up(source, title, load(font) as Font if font else _bold_font())
	for picture in PICTURES:
		var size: Vector2i = PICTURES[picture][0]
		var box: Rect2 = PICTURES[picture][1]
		var image := await _take(size, box, source.fov, picture == LOGO)
		var path := folder.path_join(picture + ".png")
		if image.save_png(path) != OK:
			return "cannot write %s." % path
		print("Wrote %s, %d × %d" % [path, size.x, size.y])
	return ""


func _open(path: String, world_seed: String, hour: float) -> void:
	await process_frame
	root.disable_3d = true
	seed(world_seed.to_int())
	LoamSimulation.random_seed = world_seed.to_int()
	var scene := (load(path) as PackedScene).instantiate()
	for terrain: LoamTerrain3D in _find(scene, "LoamTerrain3D") if world_seed else []:
		terrain.world_seed = world_seed.to_int()
	root.add_child(scene)
	current_scene = scene
	for tick in SETTLING_TICKS:
		LoamClock.total_seconds = hour * 3600.0
		await physics_frame
	for sky: LoamSky3D in _find(scene, "LoamSky3D"):
		sky.follow_clock = false
		sky.hour = hour
	paused = true
	LoamQuality.set_tier(LoamQuality.HIGH)


func _find(top: Node, type: String) -> Array:
	return top.find_children("", type, true, false) + ([top] if top.is_class(type) else [])


func _bold_font() -> Font:
	var font := FontVariation.new()
	font.base_font = ThemeDB.fallback_font
	font.variation_embolden = 0.9
	return font


func _set_up(source: Camera3D, title: String, font: Font) -> void:
	_view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	_view.msaa_3d = Viewport.MSAA_4X
	_view.use_debanding = true
	_view.world_3d = source.get_world_3d()
	for property: String in ["near", "far", "cull_mask", "environment", "attributes", "projection", "size"]:
		_camera.set(property, source.get(property))
	_camera.transform = source.global_transform
	_camera.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	_label.text = title
	_label.auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	_label.horizontal_alignment = HORIZONTAL_ALIGNMENT_CENTER
	_label.vertical_alignment = VERTICAL_ALIGNMENT_CENTER
	_label.autowrap_mode = TextServer.AUTOWRAP_WORD
	_label.label_settings = LabelSettings.new()
	_label.label_settings.font = font
	_label.label_settings.font_color = Color(1.0, 0.97, 0.9)
	_label.label_settings.outline_color = Color(0.12, 0.08, 0.07)
	_label.label_settings.shadow_color = Color(0.0, 0.0, 0.0, 0.35)
	_view.add_child(_camera)
	_view.add_child(_label)
	root.add_child(_view)


## Gives it the largest size at which it fits, with no word broken.
func _fit_title(box: Rect2) -> void:
	var style := _label.label_settings
	var breaks := TextServer.BREAK_MANDATORY | TextServer.BREAK_WORD_BOUND
	for size in range(int(box.size.y), 1, -1):
		var width := box.size.x - 0.2 * size
		var extent := style.font.get_multiline_string_size(
			_label.text, HORIZONTAL_ALIGNMENT_LEFT, width, size, -1, breaks
		)
		var lines := extent.y / style.font.get_height(size)
		if extent.x <= width and extent.y - 0.3 * size * lines <= box.size.y:
			style.font_size = size
			style.line_spacing = -0.3 * size
			style.outline_size = int(0.2 * size)
			style.shadow_size = style.outline_size
			style.shadow_offset = Vector2(0.0, 0.05 * size)
			_label.size = Vector2(width, 2.0 * box.size.y + size)
			_label.position = box.get_center() - _label.size / 2.0
			return


func _take(size: Vector2i, box: Rect2, fov: float, is_logo: bool) -> Image:
	_view.size = size
	_view.disable_3d = is_logo
	_view.transparent_bg = is_logo
	_camera.fov = minf(fov, rad_to_deg(2.0 * atan(tan(deg_to_rad(MAX_WIDTH) / 2.0) / size.aspect())))
	_label.visible = box.has_area()
	_fit_title(Rect2(box.position * Vector2(size), box.size * Vector2(size)))
	for terrain: LoamTerrain3D in _find(current_scene, "LoamTerrain3D"):
		terrain.finish_loading()
	for frame in SETTLING_FRAMES:
		await RenderingServer.frame_post_draw
	return _view.get_texture().get_image()
