extends "../../support/case.gd"
## Draws with a shader of its own, whose cached copy scripts/tests/runner.bats makes stale.


func test_a_shader_of_its_own_is_drawn():
	var shader = Shader.new()
	shader.code = "shader_type canvas_item; void fragment() { COLOR = vec4(0, 1, 0, 1); }"
	var patch = ColorRect.new()
	patch.size = Vector2(4000, 4000)
	patch.material = ShaderMaterial.new()
	patch.material.shader = shader
	add(patch)
	await RenderingServer.frame_post_draw
	check_equal(tree.root.get_texture().get_image().get_pixel(0, 0), Color.GREEN)
