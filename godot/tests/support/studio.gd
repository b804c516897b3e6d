extends SubViewport
## A small world of its own to take pictures in. Its background is pure red, which nothing else is.

const Props := preload("props.gd")

var camera = Props.camera(Vector3.ZERO)


func _init(pixels = Vector2i(192, 128)):
	size = pixels
	own_world_3d = true
	render_target_update_mode = UPDATE_DISABLED
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color.RED
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color.WHITE
	camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	add_child(camera)


## Draws the next frame.
func picture():
	await get_tree().process_frame
	render_target_update_mode = UPDATE_ONCE
	await RenderingServer.frame_post_draw
	return get_texture().get_image()


## An unlit material that shows both sides of a face.
static func material(code):
	var result = ShaderMaterial.new()
	result.shader = Shader.new()
	result.shader.code = "shader_type spatial; render_mode unshaded, cull_disabled;\n" + code
	return result


static func is_background(colour):
	return colour.r > 0.9 and colour.g < 0.05 and colour.b < 0.05


static func is_green(colour):
	return colour.g > colour.b + 0.1


## The share of pixels for which `holds(colour)`.
static func share(image, holds):
	var count = 0.0
	for y in image.get_height():
		for x in image.get_width():
			count += int(holds.call(image.get_pixel(x, y)))
	return count / (image.get_width() * image.get_height())


static func mean(image):
	var sum = Color(0, 0, 0, 0)
	for y in image.get_height():
		for x in image.get_width():
			sum += image.get_pixel(x, y)
	return sum / (image.get_width() * image.get_height())


## The root mean square difference, from 0 to 255.
static func difference(first, second):
	return first.compute_image_metrics(second, false).root_mean_squared
