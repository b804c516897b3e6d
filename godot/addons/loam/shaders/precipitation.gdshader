// Rain and snow. Each quad is a drop at a place in a box that repeats through the world, drawn in the copy nearest to the mesh's origin.
shader_type spatial;
render_mode unshaded, cull_disabled, skip_vertex_transform, depth_draw_never, fog_disabled;

#include "toon.gdshaderinc"

const float BOX = 24.0;

// Of rain and of snow, from 0 to 1.
uniform vec2 amounts;
uniform vec3 rain_fallen;
uniform vec3 snow_fallen;
uniform vec3 rain_velocity;
uniform vec3 light;
// The height of the first thing under the sky. It repeats as the box does.
uniform highp sampler2D roofs : filter_nearest, repeat_enable;

varying flat vec2 look;

void vertex() {
	bool is_snow = 1.0 - UV2.x < amounts.y;
	vec3 point = VERTEX * BOX + (is_snow ? snow_fallen : rain_fallen);
	if (is_snow) {
		// Whole numbers of these waves fit the hour after which TIME starts again.
		point.xz += 0.25 * sin(TIME * TAU / vec2(3.0, 4.0) + UV2.y * vec2(60.0, 95.0));
	}
	vec3 offset = mod(point - MODEL_MATRIX[3].xyz + BOX / 2.0, BOX) - BOX / 2.0;
	point = MODEL_MATRIX[3].xyz + offset;
	bool shows = (is_snow || UV2.x < 0.7 * amounts.x) && point.y > textureLod(roofs, point.xz / BOX, 0.0).r;

	vec3 centre = (VIEW_MATRIX * vec4(point, 1.0)).xyz;
	// One that is less than a pixel wide would flicker, so it is wider and fainter instead.
	float wanted = is_snow ? mix(0.012, 0.028, UV2.y) : 0.004;
	float width = max(wanted, 1.5 * abs(centre.z) / (abs(PROJECTION_MATRIX[1].y) * VIEWPORT_SIZE.y));
	vec3 along = is_snow ? vec3(0.0, width, 0.0) : mat3(VIEW_MATRIX) * rain_velocity * 0.02;
	vec3 across = normalize(cross(along, centre) + 1.0e-9) * width;
	VERTEX = centre + (across * UV.x + along * UV.y) * float(shows);
	float fade = (1.0 - smoothstep(0.35 * BOX, 0.5 * BOX, length(offset))) * smoothstep(0.3, 1.2, length(centre));
	look = vec2(is_snow ? 2.6 : 1.9, (is_snow ? 1.0 : 0.55) * fade * sqrt(wanted / width));
}

void fragment() {
	ALBEDO = from_linear(light * look.x);
	ALPHA = look.y * (1.0 - smoothstep(0.4, 1.0, length(UV)));
}
