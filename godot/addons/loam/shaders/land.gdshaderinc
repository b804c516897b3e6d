// The colour that the ground and its grass share, so that one fades into the other unseen.

#include "noise.gdshaderinc"

// `biomes` is the shares of forest, steppe, wetland and highland. The rest is meadow.
vec3 turf_colour(vec2 place, vec4 biomes) {
	float fine = smoothstep(0.25, 0.75, cloudy_noise(place / 17.0));
	float broad = smoothstep(0.4, 0.8, cloudy_noise(place / 91.0 + 40.0));
	vec3 meadow = mix(mix(vec3(0.062, 0.18, 0.022), vec3(0.125, 0.25, 0.026), fine), vec3(0.25, 0.3, 0.04), 0.7 * broad);
	vec3 forest = mix(vec3(0.028, 0.095, 0.022), vec3(0.06, 0.15, 0.024), fine);
	vec3 steppe = mix(vec3(0.27, 0.25, 0.05), vec3(0.42, 0.31, 0.085), 0.5 * (fine + broad));
	vec3 wetland = mix(vec3(0.04, 0.15, 0.04), vec3(0.09, 0.21, 0.04), fine);
	vec3 highland = mix(vec3(0.1, 0.15, 0.055), vec3(0.21, 0.2, 0.08), 0.5 * (fine + broad));
	float rest = max(1.0 - dot(biomes, vec4(1.0)), 0.0);
	return meadow * rest + forest * biomes.x + steppe * biomes.y + wetland * biomes.z + highland * biomes.w;
}
