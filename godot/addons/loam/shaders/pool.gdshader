// A LoamWater3D's surface. It knows nothing of what is under it, so it reads the depth from the screen.
shader_type spatial;
render_mode cull_disabled;

/** Heights in metres, across the pool. */
uniform sampler2D ripples : hint_default_black, filter_linear, repeat_disable;
uniform vec2 pool_size = vec2(1.0);

varying vec2 ground_place;

void vertex() {
	VERTEX.y += textureLod(ripples, UV, 0.0).r;
	ground_place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xz;
}

vec3 ripple_normal(vec2 uv) {
	vec3 cell = vec3(1.0 / vec2(textureSize(ripples, 0)), 0.0);
	vec2 rise = vec2(
		texture(ripples, uv + cell.xz).r - texture(ripples, uv - cell.xz).r,
		texture(ripples, uv + cell.zy).r - texture(ripples, uv - cell.zy).r
	) / (2.0 * cell.xy * pool_size);
	return normalize(vec3(-rise.x, 1.0, -rise.y));
}

// How far under the surface is what shows through it here.
float depth_under(vec3 surface, vec2 uv, float seen, mat4 unprojection, mat4 camera) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	seen = 2.0 * seen - 1.0;
#endif
	vec4 behind = unprojection * vec4(2.0 * uv - 1.0, seen, 1.0);
	vec3 through = mat3(camera) * (behind.xyz / behind.w - surface);
	return min(max(abs(through.y), 0.25 * length(through)), 20.0);
}

#define POOL
#include "water.gdshaderinc"
