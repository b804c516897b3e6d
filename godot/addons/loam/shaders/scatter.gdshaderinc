// What Loam's scattered models share. A vertex's colour is how much sky it sees, how far it sways, a random number,
// and whether it takes the item's colour. An instance's custom data is its blend of colours, and a random number.

#include "toon.gdshaderinc"

uniform vec3 first_colour;
uniform vec3 second_colour;
// The real camera, which the shadow pass does not have.
uniform vec3 eye;
uniform float range = 1.0e6;

// An item shrinks away at the end of its range, and its shadow with it.
float size_at(vec3 origin) {
	return 1.0 - smoothstep(0.85 * range, range, distance(origin, eye));
}
