// Loam's fish. An instance's custom data is the stroke of its tail, and its pod.
shader_type spatial;

#include "toon.gdshaderinc"

const vec3 BACKS[4] = {vec3(0.9, 0.22, 0.02), vec3(0.55, 0.62, 0.66), vec3(0.9, 0.55, 0.06), vec3(0.75, 0.1, 0.04)};

varying vec3 tint;

void vertex() {
	tint = mix(vec3(0.8), BACKS[int(INSTANCE_CUSTOM.y + 0.5) % 4], smoothstep(-0.9, 0.0, NORMAL.y));
	float tailward = VERTEX.z + 0.2;
	VERTEX.x += sin(INSTANCE_CUSTOM.x - 12.0 * VERTEX.z) * (0.004 + 0.3 * tailward * tailward);
}

void fragment() {
	ALBEDO = from_linear(clamp(tint, 0.0, 1.0));
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}

void light() {
	DIFFUSE_LIGHT += LIGHT_COLOR / PI * ATTENUATION * toon_land(dot(NORMAL, LIGHT));
}
