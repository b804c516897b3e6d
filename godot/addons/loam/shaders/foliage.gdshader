// Leaves and petals, and the wood that bears them, whose UV is negative. The light wraps round a leaf, is the same on both sides
// of a card, and is warm from behind.
shader_type spatial;
render_mode cull_disabled, skip_vertex_transform;

#include "noise.gdshaderinc"
#include "scatter.gdshaderinc"

uniform sampler2D picture : filter_linear_mipmap, repeat_disable;
// Otherwise each item has one colour or the other.
uniform bool is_blended = true;

// For wood, it is the place on the model.
varying vec3 tint;
varying flat vec3 player;
varying vec3 lit_normal;
varying float openness;

void vertex() {
	vec3 origin = MODEL_MATRIX[3].xyz;
	float size = size_at(origin, MAIN_CAM_INV_VIEW_MATRIX);
	vec3 point = origin + mat3(MODEL_MATRIX) * VERTEX * size;
	// Flutter would make every shadow shimmer.
	if (!IN_SHADOW_PASS) {
		float flutter = sin(TIME * TAU / 1.2 + COLOR.b * TAU);
		point += COLOR.g * (vec3(wind.x, 0.0, wind.y) * (0.2 + 0.3 * length(wind)) * (0.4 + sway_at(point)) + vec3(0.04, 0.06, -0.05) * length(wind) * flutter);
	}
	vec3 local = VERTEX + 17.0 * INSTANCE_CUSTOM.y;
	player = player_in_view(CAMERA_POSITION_WORLD, VIEW_MATRIX);
	VERTEX = (VIEW_MATRIX * vec4(point, 1.0)).xyz;
	VERTEX.xy += UV2 * size * length(MODEL_MATRIX[1].xyz);
	if (IN_SHADOW_PASS) {
		// A card that faces the light is set back, or it would shade half of the one that faces the camera.
		VERTEX.z -= abs(UV2.y);
	}
	NORMAL = normalize(mat3(VIEW_MATRIX) * (mat3(MODEL_MATRIX) * NORMAL));
	lit_normal = normalize(NORMAL + 0.3 * vec3(sign(UV2), 0.0));
	openness = COLOR.r;

	float blend = is_blended ? INSTANCE_CUSTOM.x : step(0.5, INSTANCE_CUSTOM.x);
	vec3 colour = mix(first_colour, second_colour, blend) * mix(0.85, 1.12, INSTANCE_CUSTOM.y) * mix(0.9, 1.1, COLOR.b);
	tint = UV.x < -0.5 ? local : mix(vec3(0.08, 0.25, 0.3), colour, COLOR.a);
}

void fragment() {
	bool is_wood = UV.x < -0.5;
	vec4 painted = texture(picture, UV);
	bool is_gap = is_cut_out(painted.a, UV * vec2(textureSize(picture, 0)));
	float pixel = length(fwidth(tint));
	if (is_gap && !is_wood || !IN_SHADOW_PASS && is_faded(FRAGCOORD.xy, VERTEX, player)) {
		discard;
	}
	float sky = clamp(openness, 0.0, 1.0);
	if (is_wood) {
		ALBEDO = from_linear(vec3(0.13, 0.085, 0.055) * (1.0 + 1.3 * grain(vec2(tint.x + 1.7 * tint.z, 0.12 * tint.y), pixel, 11.0)));
	} else {
		ALBEDO = from_linear(clamp(tint, 0.0, 1.0) * pow(painted.rgb, vec3(2.2)) * mix(vec3(0.4, 0.52, 0.62), vec3(1.0), sky));
	}
	AO = is_wood ? sky : 1.0;
	// NORMAL itself is flipped on the back of a card.
	NORMAL = normalize(lit_normal);
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
#ifdef STANDARD_LIGHTING
	BACKLIGHT = vec3(is_wood ? 0.0 : 0.35);
#endif
}

#ifndef STANDARD_LIGHTING
void light() {
	float wrapped = 0.5 + 0.5 * dot(NORMAL, LIGHT);
	float lit = 0.5 * toon_band(wrapped, 0.52, 0.1) + 0.55 * wrapped * wrapped;
	vec3 through = back_light(LIGHT, VIEW) * clamp(openness, 0.0, 1.0) * (1.2 - abs(dot(NORMAL, VIEW)));
	float on_wood = toon_land(dot(NORMAL, LIGHT));
	DIFFUSE_LIGHT += LIGHT_COLOR / PI * ATTENUATION * (UV.x < -0.5 ? vec3(on_wood) : lit + 1.3 * through);
}
#endif
