extends "../support/case.gd"
## What each eye sees. OpenXR's pictures cannot be read back, so these use Godot's phone headset, whose eyes
## are as lopsided as a real one's. They need the stereo shaders, and a process of their own.

const Props := preload("../support/props.gd")
const Studio := preload("../support/studio.gd")
const RIG := preload("res://addons/loam/xr/rig.tscn")


func put_on():
	var headset = XRServer.find_interface("Native mobile")
	headset.initialize()
	headset.oversample = 0.5
	headset.iod = 5.0
	XRServer.primary_interface = headset


func eyes(name):
	await RenderingServer.frame_post_draw
	var texture = tree.root.get_texture().get_rid()
	var pictures = [0, 1].map(func(eye): return RenderingServer.texture_2d_layer_get(texture, eye))
	if OS.has_environment("LOAM_PICTURES"):
		for eye in 2:
			pictures[eye].save_png(OS.get_environment("LOAM_PICTURES").path_join("%s-%d.png" % [name, eye]))
	return pictures


func is_arc(colour):
	return colour.b > 0.7 and colour.g > 0.6 and colour.r < 0.55


func test_both_eyes_see_the_arc_and_both_fade():
	put_on()
	add(Props.ground())
	var rig = add(RIG.instantiate())
	rig.set_physics_process_internal(false)
	rig.arc.aiming = true
	await ticks(3)
	var pictures = await eyes("arc")
	check(Studio.difference(pictures[0], pictures[1]) > 1, "both eyes see the same")
	check(pictures.all(func(it): return Studio.share(it, is_arc) > 0.0005), "an eye does not see the arc")
	rig._view_fade.fade = 1.0
	check(
		(await eyes("fade")).all(func(it): return Studio.share(it, func(c): return c.v > 0.02) == 0),
		"an eye is not dark"
	)


func test_grass_fills_both_eyes_to_their_edges():
	put_on()
	var terrain = add(Props.terrain())
	terrain.material = Studio.material("void fragment() { ALBEDO = vec3(0.0, 0.0, 1.0); }")
	add(LoamGrass3D.new(), terrain)
	add(LoamSky3D.new()).follow_clock = false
	add(RIG.instantiate()).teleport(Vector3(3, terrain.height_at(3, 5), 5))
	terrain.finish_loading()
	await ticks(3)
	for picture in await eyes("grass"):
		var size = picture.get_size()
		for x in [0, size.x - 4]:
			var edge = picture.get_region(Rect2i(x, size.y * 0.75, 4, size.y * 0.25))
			check(Studio.share(edge, Studio.is_green) > 0.5, "no grass at x = %d" % x)
