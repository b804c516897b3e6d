// What scattered models share. In Loam's own, a vertex's colour is how much sky it sees, how far it sways, a random number,
// and whether it takes the item's colour. An instance's custom data is its blend of colours, and a random number.

#include "toon.gdshaderinc"

uniform vec3 first_colour;
uniform vec3 second_colour;
uniform float range = 1.0e6;
// Along the world's x and z, from 0 to 1 long.
uniform vec2 wind;
// It draws the pixels whose dither is in this range, so two levels of detail can share them in a cross-fade.
uniform vec2 dither_range = vec2(0.0, 1.0);
// Pairs of a third-person camera and its player.
uniform vec3 sight_lines[10];

// An item shrinks away at the end of its range, and its shadow with it. `camera` is MAIN_CAM_INV_VIEW_MATRIX, since
// CAMERA_POSITION_WORLD is the light's in the shadow pass.
float size_at(vec3 origin, mat4 camera) {
	return 1.0 - smoothstep(0.85 * range, range, distance(origin, camera[3].xyz));
}

// From -1 to 1. Whole numbers of these waves fit the hour after which TIME starts again.
float sway_at(vec3 point) {
	return sin(TIME * TAU / 3.6 - 0.33 * dot(point.xz, wind) / max(length(wind), 0.001));
}

// Where the player of the camera that is drawing is, in view space. It is zero if there is none.
vec3 player_in_view(vec3 camera, mat4 view) {
	vec3 player = vec3(0.0);
	float nearest = 2.0;
	for (int i = 0; i < 10; i += 2) {
		float gap = distance(sight_lines[i], camera);
		if (gap < nearest) {
			nearest = gap;
			player = (view * vec4(sight_lines[i + 1], 1.0)).xyz;
		}
	}
	return player;
}

// Whether a pixel is left out, for a cross-fade or because it would hide the player. Both points are in view space.
bool is_faded(vec2 pixel, vec3 point, vec3 player) {
	float dither = fract(52.982918 * fract(dot(floor(pixel), vec2(0.06711056, 0.00583715))));
	float reach = max(length(player), 0.001);
	float along = dot(point, player) / reach;
	float aside = distance(point, player * along / reach) / mix(0.5, 1.0, along / reach);
	float veil = 0.88 * (1.0 - smoothstep(1.2, 2.0, aside)) * smoothstep(0.3, 0.9, reach - along) * step(1.0, reach);
	return dither < dither_range.x || dither >= dither_range.y || dither < veil;
}
