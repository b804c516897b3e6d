// The look of water: clear in the shallows, with a light chop, a line of foam, and the sky on the surface.

#include "noise.gdshaderinc"
#include "toon.gdshaderinc"

#if CURRENT_RENDERER == RENDERER_FORWARD_PLUS || defined(POOL)
uniform sampler2D depths : hint_depth_texture, filter_nearest, repeat_disable;
#endif

#if CURRENT_RENDERER == RENDERER_FORWARD_PLUS
uniform sampler2D screen : hint_screen_texture, filter_linear, repeat_disable;

// How far a point in view space is behind what is drawn over it.
float behind(vec3 point, mat4 projection, mat4 unprojection, out vec2 uv) {
	vec4 clip = projection * vec4(point, 1.0);
	uv = 0.5 + 0.5 * clip.xy / clip.w;
	vec4 seen = unprojection * vec4(clip.xy / clip.w, textureLod(depths, uv, 0.0).r, 1.0);
	return seen.z / seen.w - point.z;
}

// What a ray meets on the screen, and how sure that is.
vec4 mirrored(vec3 start, vec3 ray, mat4 projection, mat4 unprojection) {
	vec2 uv;
	float short_of = 0.0;
	float past = 0.3 - 0.01 * start.z;
	for (int i = 0; i < 20 && start.z + ray.z * past < 0.0; i++) {
		if (behind(start + ray * past, projection, unprojection, uv) > 0.0) {
			for (int j = 0; j < 5; j++) {
				float middle = 0.5 * (short_of + past);
				if (behind(start + ray * middle, projection, unprojection, uv) > 0.0) {
					past = middle;
				} else {
					short_of = middle;
				}
			}
			float gap = behind(start + ray * past, projection, unprojection, uv);
			vec2 inside = smoothstep(0.0, 0.04, min(uv, 1.0 - uv));
			return vec4(textureLod(screen, uv, 0.0).rgb, inside.x * inside.y * step(gap, 1.0 + 0.6 * past));
		}
		short_of = past;
		past *= 1.5;
	}
	return vec4(0.0);
}
#endif

// Godot's TIME starts again every hour, so each layer drifts round a circle in that time.
vec2 chop(vec2 place, float frequency, float phase, float pixel) {
	float angle = TIME * TAU / 3600.0 + phase;
	vec2 point = place * frequency + 190.0 * vec2(cos(angle), sin(angle));
	float here = value_noise(point);
	vec2 slope = vec2(value_noise(point + vec2(0.2, 0.0)), value_noise(point + vec2(0.0, 0.2))) - here;
	return slope * (1.0 - smoothstep(0.3, 2.0, pixel * frequency));
}

vec2 chop_at(vec2 place, float pixel) {
	const mat2 TURN = mat2(vec2(0.8, 0.6), vec2(-0.6, 0.8));
	return chop(place, 0.45, 0.0, pixel) + chop(TURN * place, 1.3, 2.0, pixel) + 0.6 * chop(place * TURN, 3.7, 4.0, pixel);
}

// Two copies drift with the current by turns, and each goes back while the other shows. The third number is streaks of foam.
vec3 carried_chop(vec2 place, vec2 current, float pixel) {
	vec3 sum = vec3(0.0);
	for (float copy = 0.0; copy < 1.0; copy += 0.5) {
		float phase = fract(TIME / 2.0 + copy);
		vec2 from = place - current * 2.0 * (phase - 0.5) + 17.0 * copy;
		float streak = value_noise(from * 2.3) * value_noise((from + current * 0.12) * 0.9);
		sum += vec3(chop_at(from, pixel) * 2.2, smoothstep(0.55, 0.75, streak)) * (1.0 - abs(2.0 * phase - 1.0));
	}
	return sum;
}

void fragment() {
#ifdef POOL
	vec2 place = ground_place;
	float depth = depth_under(VERTEX, SCREEN_UV, textureLod(depths, SCREEN_UV, 0.0).r, INV_PROJECTION_MATRIX, INV_VIEW_MATRIX);
	vec2 wave = (MODEL_MATRIX * vec4(ripple_normal(UV), 0.0)).xz;
	vec2 current = vec2(0.0);
#else
	vec2 place = UV;
	float depth = max(-UV2.y, 0.0);
	vec2 wave = vec2(0.0);
	vec2 current = flow;
#endif
	float pixel = length(fwidth(place));
	vec3 chop = vec3(chop_at(place, pixel), 0.0);
	if (length(current) > 0.02) {
		chop = mix(chop, carried_chop(place, current, pixel), smoothstep(0.02, 0.8, length(current)));
	}
	vec2 slope = chop.xy + 30.0 * wave;
	NORMAL = normalize(mat3(VIEW_MATRIX) * vec3(0.11 * slope.x, FRONT_FACING ? 1.0 : -1.0, 0.11 * slope.y));

	float grazing = pow(1.0 - max(dot(NORMAL, VIEW), 0.0), 3.0);
	float murk = 1.0 - exp(-0.42 * depth / max(dot(NORMAL, VIEW), 0.4));
	float lap = 0.07 + 0.03 * sin(TIME * TAU / 3.6 + 9.0 * value_noise(place * 0.4)) + 0.1 * slope.x;
	float foam = max(1.0 - smoothstep(0.7 * lap, lap, depth), chop.z) * (1.0 - smoothstep(0.1, 1.0, pixel));
	vec3 colour = mix(vec3(0.02, 0.2, 0.17), vec3(0.004, 0.06, 0.11), murk);
	ALBEDO = from_linear(mix(colour * (1.0 - 0.7 * grazing), vec3(0.6), 0.7 * foam));
	ALPHA = max(mix(0.14 + 0.42 * murk + 0.3 * smoothstep(3.0, 9.0, depth), 1.0, grazing), 0.6 * foam) * smoothstep(0.0, 0.03, depth);
#ifdef POOL
	// A pool is small and its floor is often pale, so it needs more colour, and ripples that show from above.
	ALPHA = mix(ALPHA, 1.0, 0.6 * murk);
	ALBEDO += from_linear(vec3(0.1, 0.16, 0.17) * smoothstep(0.0, 0.12, wave.x + wave.y));
#endif
	ROUGHNESS = 0.06 + 0.12 * smoothstep(0.5, 6.0, pixel);
	SPECULAR = 0.8;
#if CURRENT_RENDERER == RENDERER_FORWARD_PLUS
	RADIANCE = mirrored(VERTEX, reflect(-VIEW, NORMAL), PROJECTION_MATRIX, INV_PROJECTION_MATRIX);
#endif
}
