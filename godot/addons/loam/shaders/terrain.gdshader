// The default ground: meadow, with earth and rock showing where it is steep.
shader_type spatial;

#include "meadow.gdshaderinc"

varying vec3 place;
varying float flatness;

void vertex() {
	place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
	flatness = NORMAL.y;
	// A hair farther along the line of sight, so that a floor laid right on the ground is drawn over it.
	if (!IN_SHADOW_PASS) {
		VERTEX += (place - CAMERA_POSITION_WORLD) * 0.0005;
	}
}

void fragment() {
	const vec3 EARTH = vec3(0.13, 0.085, 0.045);
	const vec3 ROCK = vec3(0.2, 0.19, 0.17);
	float pixel = length(fwidth(place));
	float patches = grain(place.xz + place.y * 0.6, pixel, 0.35);
	float speckle = grain(place.xz + place.y, pixel, 9.0);
	vec3 bare = mix(ROCK, EARTH, smoothstep(0.5, 0.7, flatness + 0.3 * patches));
	vec3 colour = mix(bare, meadow_colour(place.xz), smoothstep(0.7, 0.8, flatness + 0.12 * patches));
	ALBEDO = colour * (0.85 + 0.45 * patches + 0.7 * speckle);
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}
