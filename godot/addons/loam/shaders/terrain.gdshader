// The default ground: turf by biome, rock where it is steep, sand by the water, snow on the heights, and roads. The user's layers lie over that.
shader_type spatial;

#include "land.gdshaderinc"
#include "toon.gdshaderinc"
#ifdef LAYERS
#include "layers.gdshaderinc"
varying mat4 weights;
#endif

uniform float water_level;

varying vec3 place;
varying vec3 up;
varying mat3 palette;
varying float turf;

// Each of a custom attribute's numbers holds two weights, as the bytes of a 16-bit number. The Compatibility renderer reads only
// the first channel of an attribute of bytes.
vec4 unpack_weights(vec2 pairs) {
	vec2 high = floor(pairs / 256.0);
	return vec4(pairs - 256.0 * high, high).xzyw / 255.0;
}

void vertex() {
	place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
	up = NORMAL;
	palette = turf_palette(COLOR, unpack_weights(CUSTOM0.xy), unpack_weights(CUSTOM0.zw));
#ifdef LAYERS
	weights = mat4(unpack_weights(CUSTOM1.xy), unpack_weights(CUSTOM1.zw), unpack_weights(CUSTOM2.xy), unpack_weights(CUSTOM2.zw));
#endif
	// A hair farther along the line of sight, so that a floor laid right on the ground is drawn over it. A GPU rounds corners to
	// a part of a pixel, which matters more at a glancing angle.
	vec3 sight = place - CAMERA_POSITION_WORLD;
	float rounding = 0.04 / (abs(PROJECTION_MATRIX[1].y) * VIEWPORT_SIZE.y * max(abs(normalize(sight).y), 0.001));
	VERTEX += sight * clamp(rounding, 0.0005, 0.005);
}

void fragment() {
	vec4 biomes = clamp(COLOR, 0.0, 1.0);
	float above_water = UV2.y;
	float pixel = length(fwidth(place));
	float crags = solid_grain(place, pixel, 0.035);
	float patches = solid_grain(place, pixel, 0.35);
	float speckle = solid_grain(place, pixel, 7.0);

	vec3 colour = turf_colour(place.xz, palette);
	float levelness = up.y + 0.16 * crags + 0.07 * patches - 0.1 * biomes.w;
	if (levelness < 0.8) {
		// Rock is blocks within blocks, each with its own tilt and shade, and turf keeps to the flatter ones.
		vec3 bedded = place * vec3(1.0, 1.7, 1.0) + 1.2 * patches;
		vec3 tilt = block_at(bedded / 23.0, pixel / 23.0) + 0.75 * block_at(bedded / 5.0, pixel / 5.0);
		tilt += 0.55 * block_at(bedded / 0.9 + 0.3 * speckle, pixel / 0.9);
		levelness += 0.06 * tilt.y * (1.0 - smoothstep(0.77, 0.8, levelness));
		vec3 rock = mix(vec3(0.13, 0.13, 0.145), vec3(0.27, 0.235, 0.19), smoothstep(-0.6, 0.6, 0.6 * tilt.x + 1.5 * crags));
		float bare = 1.0 - smoothstep(0.73, 0.75, levelness);
		colour = mix(colour, rock, bare);
		NORMAL = normalize(NORMAL + mat3(VIEW_MATRIX) * tilt * 0.5 * bare);
	}
	float snow = smoothstep(228.0, 236.0, place.y - water_level + 90.0 * crags + 160.0 * (up.y - 0.8)) * biomes.w;
	colour = mix(colour, vec3(0.72, 0.76, 0.82), snow);

	vec3 sand = mix(vec3(0.2, 0.16, 0.085), vec3(0.4, 0.32, 0.17), smoothstep(-0.05, 0.15, above_water));
	colour = mix(sand, colour, smoothstep(0.25, 0.45, above_water + 0.4 * patches + 0.2 * biomes.z));
	float road = smoothstep(0.25, 0.55, UV2.x + (0.5 * patches + 0.3 * speckle) * min(4.0 * UV2.x, 1.0));
	colour = mix(colour, vec3(0.33, 0.235, 0.125), road * smoothstep(0.0, 0.3, above_water));

	colour *= 0.92 + 0.3 * patches + 0.4 * speckle;
	turf = smoothstep(0.73, 0.75, levelness) * smoothstep(0.3, 0.6, above_water) * (1.0 - max(road, snow));
	turf *= smoothstep(0.7, 0.4, palette[0].b / max(palette[0].g, 0.001));
	ROUGHNESS = 1.0;
#ifdef LAYERS
	Texel layers = blend_layers(weights, Spot(place, dFdx(place), dFdy(place), normalize(up)), 0.5 + 0.5 * patches + 0.4 * speckle);
	colour = mix(colour, layers.colour.rgb * (1.0 + 0.3 * crags + 0.15 * patches), layers.colour.a);
	NORMAL = normalize(mix(NORMAL, mat3(VIEW_MATRIX) * (normalize(up) + layers.lean), layers.colour.a));
	ROUGHNESS = mix(1.0, layers.roughness, layers.colour.a);
	turf *= 1.0 - layers.colour.a;
#endif
	ALBEDO = from_linear(mix(vec3(0.003, 0.05, 0.075), colour, exp(min(above_water, 0.0) * vec3(1.7, 0.85, 0.75))));
#ifndef STANDARD_LIGHTING
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
#endif
}

#ifndef STANDARD_LIGHTING
void light() {
	// Turf glows from behind as its blades do.
	float facing = dot(NORMAL, LIGHT);
	vec3 through = 0.45 * turf * back_light(LIGHT, VIEW) * smoothstep(-0.15, 0.05, facing);
	DIFFUSE_LIGHT += LIGHT_COLOR / PI * ATTENUATION * (toon_land(facing) + through);
}
#endif
