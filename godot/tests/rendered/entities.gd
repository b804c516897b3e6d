extends "../support/case.gd"
## Entities as they are drawn.

const Studio := preload("../support/studio.gd")

var studio
var all


func drawn(settings):
	studio = add(Studio.new())
	all = add(LoamEntities.new(), studio)
	all.define(&"look", {&"tint": Color.GREEN, &"glow": 0.0})
	all.define(&"hidden")
	return add(made(LoamEntityMesh3D.new(), settings), all)


## Whether the picture is green to the left, in the middle and to the right.
func row():
	var picture = await studio.picture()
	return [54, 96, 138].map(func(x): return Studio.is_green(picture.get_pixel(x, 64)))


func test_they_show_where_their_transforms_are_and_go_when_they_do():
	var mesh = drawn({"color_field": &"look.tint", "none": ["hidden"]})
	var places = [Vector3(-1, 0, -2), Vector3(0, 0, -2), Vector3(NAN, 0, 0)]
	var ids = all.spawn_many(3, {&"transform": {&"position": places}, &"look": {}})
	check_equal(await row(), [true, true, false])
	all.add_column(ids, &"transform.position", Vector3.RIGHT)
	check_equal(await row(), [false, true, true])
	all.add_component(ids[0], &"hidden")
	check_equal(await row(), [false, false, true])
	all.set_component(
		ids[1],
		&"transform",
		{&"position": Vector3(0, 0, -2), &"scale": Vector3(1, 12, 1), &"rotation": Vector3(0, 0, PI / 2)}
	)
	check_equal(await row(), [true, true, true])
	mesh.hide()
	check_equal(await row(), [false, false, false])
	mesh.show()
	all.despawn_many(ids)
	check_equal(await row(), [false, false, false])


func test_a_shader_gets_a_field_and_a_transform_may_be_whole():
	var code = "varying float glow; void vertex() { glow = INSTANCE_CUSTOM.x; }"
	var material = Studio.material(code + "void fragment() { ALBEDO = vec3(0.0, glow, 1.0 - glow); }")
	drawn(
		{"custom_field": &"look.glow", "material": material, "mesh": made(SphereMesh.new(), {"radius": 0.3})}
	)
	all.define(&"transform", {&"value": Transform3D.IDENTITY})
	var poses = [-1, 1].map(func(x): return Transform3D(Basis.IDENTITY, Vector3(x, 0, -2)))
	all.spawn_many(2, {&"transform": {&"value": poses}, &"look": {&"glow": [0, 1]}})
	check_equal(await row(), [false, false, true])
