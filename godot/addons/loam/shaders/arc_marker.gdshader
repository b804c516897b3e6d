// Where a teleport arc ends: a ring with an arrow along -Z, or a cross. Grass and bumps do not hide it.
shader_type spatial;
render_mode unshaded, cull_disabled, fog_disabled, depth_test_disabled;

#include "arc.gdshaderinc"

uniform bool has_arrow;

void fragment() {
	vec2 point = UV * 2.0 - 1.0;
	float ring = abs(length(point) - 0.6) - 0.06;
	float arrow = max(0.92 * abs(point.x) - 0.39 * (point.y + 0.9), point.y + 0.05);
	float valid = has_arrow ? min(ring, arrow) : ring;
	vec4 colour = paint(is_valid ? valid : to_cross(point, 0.38, 0.1), 0.05);
	float glow = is_valid && length(point) < 0.54 ? 0.2 * (1.0 - colour.a) : 0.0;
	ALBEDO = glow > 0.0 && colour.a == 0.0 ? VALID : colour.rgb;
	ALPHA = colour.a + glow;
}
