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

#endif
