// Darkens the whole of each eye's view. It is for a QuadMesh of the default size.
shader_type spatial;
render_mode unshaded, cull_disabled, fog_disabled, depth_test_disabled;

uniform float darkness;

void vertex() {
	POSITION = vec4(VERTEX.xy * 2.0, 0.5, 1.0);
}

void fragment() {
	ALBEDO = vec3(0.0);
	ALPHA = darkness;
}
