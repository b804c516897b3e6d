// Stone, with moss on it.
shader_type spatial;

#include "noise.gdshaderinc"
#include "scatter.gdshaderinc"

varying vec3 local;
varying vec3 stone;
varying float upward;

void vertex() {
	local = VERTEX + 17.0 * INSTANCE_CUSTOM.y;
	stone = mix(first_colour, second_colour, INSTANCE_CUSTOM.x);
	upward = normalize(mat3(MODEL_MATRIX) * NORMAL).y * (0.5 + 0.6 * INSTANCE_CUSTOM.y);
	VERTEX *= size_at(MODEL_MATRIX[3].xyz, MAIN_CAM_INV_VIEW_MATRIX);
}

void fragment() {
	if (!IN_SHADOW_PASS && is_faded(FRAGCOORD.xy, VERTEX, vec3(0.0))) {
		discard;
	}
	float pixel = length(fwidth(local));
	float blotches = grain(local.xz + 0.7 * local.y, pixel, 1.7);
	vec3 colour = stone * (1.0 + 0.5 * blotches + 0.35 * grain(local.zx - local.y, pixel, 13.0));
	// Moss keeps to grey stone.
	float moss = 1.0 - smoothstep(0.1, 0.16, abs(stone.r - stone.b));
	colour = mix(colour, vec3(0.11, 0.17, 0.04), 0.8 * moss * smoothstep(0.78, 0.86, upward + 0.7 * blotches));
	ALBEDO = from_linear(colour);
	AO = COLOR.r;
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}

#ifndef STANDARD_LIGHTING
void light() {
	DIFFUSE_LIGHT += LIGHT_COLOR / PI * ATTENUATION * toon_land(dot(NORMAL, LIGHT));
}
#endif
