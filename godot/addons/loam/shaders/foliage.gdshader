// Leaves and petals. The light wraps round them, is the same on both sides of a card, and is warm from behind.
shader_type spatial;
render_mode cull_disabled, skip_vertex_transform;

#include "scatter.gdshaderinc"

uniform sampler2D picture : filter_linear_mipmap, repeat_disable;
// Otherwise each item has one colour or the other.
uniform bool is_blended = true;

varying vec3 tint;
varying vec3 lit_normal;
varying float openness;

void vertex() {
	vec3 origin = MODEL_MATRIX[3].xyz;
	float size = size_at(origin, MAIN_CAM_INV_VIEW_MATRIX);
	vec3 point = origin + mat3(MODEL_MATRIX) * VERTEX * size;
	// Flutter would make every shadow shimmer. Whole numbers of these waves fit the hour after which TIME starts again.
	if (!IN_SHADOW_PASS) {
		float sway = sin(TIME * TAU / 3.6 - 0.3 * point.x - 0.15 * point.z);
		float flutter = sin(TIME * TAU / 1.2 + COLOR.b * TAU);
		point += COLOR.g * (vec3(0.07, 0.0, 0.035) * sway + vec3(0.015, 0.025, -0.02) * flutter);
	}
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
	tint = mix(vec3(0.08, 0.25, 0.3), colour, COLOR.a);
}

void fragment() {
	vec4 painted = texture(picture, UV);
	// Scaling a picture down thins its leaves out, and this makes up for it.
	float texels = length(fwidth(UV * vec2(textureSize(picture, 0))));
	if (painted.a * (1.0 + 0.13 * log2(max(texels, 1.0))) < 0.5) {
		discard;
	}
	float sky = clamp(openness, 0.0, 1.0);
	ALBEDO = from_linear(clamp(tint, 0.0, 1.0) * pow(painted.rgb, vec3(2.2)) * mix(vec3(0.4, 0.52, 0.62), vec3(1.0), sky));
	// NORMAL itself is flipped on the back of a card.
	NORMAL = normalize(lit_normal);
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}

void light() {
	float wrapped = 0.5 + 0.5 * dot(NORMAL, LIGHT);
	float lit = 0.5 * toon_band(wrapped, 0.52, 0.1) + 0.55 * wrapped * wrapped;
	vec3 through = back_light(LIGHT, VIEW) * clamp(openness, 0.0, 1.0) * (1.2 - abs(dot(NORMAL, VIEW)));
	DIFFUSE_LIGHT += LIGHT_COLOR / PI * ATTENUATION * (lit + 1.3 * through);
}
