// The points of a teleport arc: billboards of discs, or of crosses.
shader_type spatial;
render_mode unshaded, cull_disabled, fog_disabled, skip_vertex_transform;

#include "arc.gdshaderinc"

void vertex() {
	VERTEX = MODELVIEW_MATRIX[3].xyz + VERTEX * length(MODEL_MATRIX[0].xyz);
}

void fragment() {
	vec2 point = UV * 2.0 - 1.0;
	vec4 colour = paint(is_valid ? length(point) - 0.55 : to_cross(point, 0.58, 0.2), 0.16);
	ALBEDO = colour.rgb;
	ALPHA = colour.a;
}
