// What Loam's scattered models share. A vertex's colour is how much sky it sees, how far it sways, a random number,
// and whether it takes the item's colour. An instance's custom data is its blend of colours, and a random number.

#include "toon.gdshaderinc"

uniform vec3 first_colour;
uniform vec3 second_colour;
uniform float range = 1.0e6;

// An item shrinks away at the end of its range, and its shadow with it. `camera` is MAIN_CAM_INV_VIEW_MATRIX, since
// CAMERA_POSITION_WORLD is the light's in the shadow pass.
float size_at(vec3 origin, mat4 camera) {
	return 1.0 - smoothstep(0.85 * range, range, distance(origin, camera[3].xyz));
}
