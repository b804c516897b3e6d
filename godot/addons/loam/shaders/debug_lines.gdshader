shader_type spatial;
render_mode unshaded, skip_vertex_transform, fog_disabled, shadows_disabled;

uniform vec4 colour : source_color;

void vertex() {
	// A little towards the eye, so that a line shows on the surface that it lies in.
	VERTEX = (MODELVIEW_MATRIX * vec4(VERTEX, 1.0)).xyz * 0.995;
}

void fragment() {
	ALBEDO = colour.rgb;
	ALPHA = colour.a;
}
