// The colour that the ground and its grass share, so that one fades into the other unseen.

#include "noise.gdshaderinc"

// For each biome: two colours that are finely blended, and one for broad patches.
uniform vec3 biome_colours[39];
uniform int biome_count;

mat3 colours_of(int biome) {
	return mat3(biome_colours[3 * biome], biome_colours[3 * biome + 1], biome_colours[3 * biome + 2]);
}

// The shares are those of forest, steppe, wetland and highland, and then of the added biomes. The rest is meadow.
mat3 turf_palette(vec4 generated, vec4 added, vec4 more) {
	mat3 palette = colours_of(1) * generated.x + colours_of(2) * generated.y + colours_of(3) * generated.z + colours_of(4) * generated.w;
	float rest = 1.0 - dot(generated, vec4(1.0));
	for (int biome = 5; biome < biome_count; biome++) {
		vec4 shares = biome < 9 ? added : more;
		float share = shares[(biome - 5) % 4];
		palette += colours_of(biome) * share;
		rest -= share;
	}
	return palette + colours_of(0) * max(rest, 0.0);
}

vec3 turf_colour(vec2 place, mat3 palette) {
	float fine = smoothstep(0.25, 0.75, cloudy_noise(place / 17.0));
	float broad = smoothstep(0.4, 0.8, cloudy_noise(place / 91.0 + 40.0));
	return mix(mix(palette[0], palette[1], fine), palette[2], 0.7 * broad);
}
