// Noise from whole-number hashes, which stays the same on every GPU and far from the origin.

#ifndef LOAM_NOISE
#define LOAM_NOISE

// From 0 to 1.
float cell_random(ivec2 cell) {
	uint bits = uint(cell.x) * 2654435769u ^ uint(cell.y) * 2246822507u;
	bits = (bits ^ (bits >> 15u)) * 2146121005u;
	bits = (bits ^ (bits >> 13u)) * 2221713035u;
	return float(bits >> 8u) / 16777216.0;
}

// From 0 to 1, with features one unit across.
float value_noise(vec2 point) {
	ivec2 cell = ivec2(floor(point));
	vec2 t = smoothstep(0.0, 1.0, fract(point));
	float north = mix(cell_random(cell), cell_random(cell + ivec2(1, 0)), t.x);
	float south = mix(cell_random(cell + ivec2(0, 1)), cell_random(cell + ivec2(1, 1)), t.x);
	return mix(north, south, t.y);
}

// Three octaves, each turned against the last to hide the lattice.
float cloudy_noise(vec2 point) {
	const mat2 TURN = mat2(vec2(1.7, 1.3), vec2(-1.3, 1.7));
	vec2 finer = TURN * point;
	return 0.55 * value_noise(point) + 0.3 * value_noise(finer) + 0.15 * value_noise(TURN * finer);
}

// From -0.5 to 0.5, fading to 0 as its features shrink to a pixel. `pixel` is in the units of `point`.
float grain(vec2 point, float pixel, float frequency) {
	return (cloudy_noise(point * frequency) - 0.5) * (1.0 - smoothstep(0.1, 0.6, pixel * frequency));
}

// The same in three dimensions, which a cliff does not stretch.
float solid_grain(vec3 point, float pixel, float frequency) {
	const mat3 TURN = mat3(vec3(0.0, 1.7, 1.3), vec3(-1.7, 0.8, -1.0), vec3(-1.3, -1.0, 1.4));
	vec3 at = point * frequency;
	float sum = 0.0;
	for (float weight = 0.57; weight > 0.1; weight *= 0.5) {
		vec2 below = at.xz + 37.0 * floor(at.y);
		sum += weight * mix(value_noise(below), value_noise(below + 37.0), smoothstep(0.0, 1.0, fract(at.y)));
		at = TURN * at;
	}
	return (sum - 0.5) * (1.0 - smoothstep(0.1, 0.6, pixel * frequency));
}

vec3 cell_vector(ivec3 cell) {
	ivec2 key = cell.xz + cell.y * ivec2(113, 271);
	return fract(cell_random(key) * vec3(1.0, 127.0, 8191.0)) - 0.5;
}

// Space broken into blocks about a unit across. This is a random vector for the block at a point, fading to 0 as blocks
// shrink to a pixel.
vec3 block_at(vec3 point, float pixel) {
	ivec3 first = ivec3(floor(point));
	vec3 chosen = vec3(0.0);
	float nearest = 9.0;
	for (int i = 0; i < 8; i++) {
		ivec3 cell = first + ivec3(i & 1, i >> 1 & 1, i >> 2);
		vec3 random = cell_vector(cell);
		float away = distance(vec3(cell) + 0.7 * random, point);
		if (away < nearest) {
			nearest = away;
			chosen = random;
		}
	}
	return chosen * (1.0 - smoothstep(0.1, 0.4, pixel));
}

#endif
