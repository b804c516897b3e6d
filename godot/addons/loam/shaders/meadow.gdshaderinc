// The colour that the ground and its grass share, so that one fades into the other unseen.

#include "noise.gdshaderinc"

vec3 meadow_colour(vec2 place) {
	const vec3 LUSH = vec3(0.062, 0.165, 0.026);
	const vec3 FRESH = vec3(0.135, 0.245, 0.034);
	const vec3 DRY = vec3(0.27, 0.27, 0.062);
	vec3 green = mix(LUSH, FRESH, smoothstep(0.25, 0.7, cloudy_noise(place / 19.0)));
	return mix(green, DRY, 0.75 * smoothstep(0.45, 0.8, cloudy_noise(place / 83.0 + 40.0)));
}
