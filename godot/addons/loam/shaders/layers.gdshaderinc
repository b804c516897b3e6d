// The user's ground textures. The three layers with most weight at a pixel are blended by their heights.

// Albedo and height; and a normal's x and y, and roughness.
uniform sampler2DArray layer_colours : filter_linear_mipmap_anisotropic, repeat_enable;
uniform sampler2DArray layer_surfaces : filter_linear_mipmap_anisotropic, repeat_enable;
// Two rows for each layer: its tint and roughness; and its repeats in a metre and the strength of its normals.
uniform vec4 layer_looks[32];

struct Texel {
	vec4 colour;
	// How the normal leans, in the world.
	vec3 lean;
	float roughness;
};

// A point of the ground, and how that changes from one pixel to the next.
struct Spot {
	vec3 place;
	vec3 along_x;
	vec3 along_y;
	vec3 normal;
};

// The texture seen along one axis, with `across` and `down` as the ways of its x and y. Noise picks between shifted copies
// of it, which hides the tiling. Where two meet, the higher shows.
Texel project(int layer, Spot spot, vec3 across, vec3 down) {
	float scale = layer_looks[2 * layer + 1].x;
	vec2 uv = vec2(dot(spot.place, across), dot(spot.place, down)) * scale;
	vec2 along_x = vec2(dot(spot.along_x, across), dot(spot.along_x, down)) * scale;
	vec2 along_y = vec2(dot(spot.along_y, across), dot(spot.along_y, down)) * scale;
	float pick = 5.0 * value_noise(mat2(vec2(0.31, 0.2), vec2(-0.2, 0.31)) * uv);
	vec3 first = vec3(uv + fract(vec2(0.382, 0.755) * floor(pick)), float(layer));
	vec3 second = vec3(uv + fract(vec2(0.382, 0.755) * (floor(pick) + 1.0)), float(layer));
	vec4 one = textureGrad(layer_colours, first, along_x, along_y);
	vec4 other = textureGrad(layer_colours, second, along_x, along_y);
	float share = smoothstep(0.35, 0.65, fract(pick) + 0.35 * (other.a - one.a));
	vec3 surface = mix(textureGrad(layer_surfaces, first, along_x, along_y), textureGrad(layer_surfaces, second, along_x, along_y), share).xyz;
	vec2 lean = 2.0 * surface.xy - 1.004;
	return Texel(mix(one, other, share), across * lean.x - down * lean.y, surface.z);
}

// From above, and on a cliff from the sides, so that it never stretches.
Texel sample_layer(int layer, Spot spot) {
	vec3 facing = abs(spot.normal) * vec3(1.0, 0.8, 1.0);
	vec3 shares = max(facing - 0.75 * max(facing.x, max(facing.y, facing.z)), 0.0);
	shares /= dot(shares, vec3(1.0));
	Texel sum = Texel(vec4(0.0), vec3(0.0), 0.0);
	for (int axis = 0; axis < 3; axis++) {
		if (shares[axis] > 0.0) {
			Texel seen = project(layer, spot, axis == 0 ? vec3(0.0, 0.0, 1.0) : vec3(1.0, 0.0, 0.0), axis == 1 ? vec3(0.0, 0.0, 1.0) : vec3(0.0, -1.0, 0.0));
			sum = Texel(sum.colour + seen.colour * shares[axis], sum.lean + seen.lean * shares[axis], sum.roughness + seen.roughness * shares[axis]);
		}
	}
	vec4 look = layer_looks[2 * layer];
	return Texel(vec4(pow(sum.colour.rgb, vec3(2.2)) * look.rgb, sum.colour.a), sum.lean * layer_looks[2 * layer + 1].y, sum.roughness * look.a);
}

// The layers' blend, whose alpha is how much it covers of the ground below. That has the height `below`.
Texel blend_layers(mat4 weights, Spot spot, float below) {
	ivec3 layers = ivec3(0);
	vec3 most = vec3(0.0);
	float rest = 1.0;
	for (int layer = 0; layer < 16; layer++) {
		float weight = weights[layer / 4][layer % 4];
		rest -= weight;
		if (weight > most.x) {
			most = vec3(weight, most.xy);
			layers = ivec3(layer, layers.xy);
		} else if (weight > most.y) {
			most.yz = vec2(weight, most.y);
			layers.yz = ivec2(layer, layers.y);
		} else if (weight > most.z) {
			most.z = weight;
			layers.z = layer;
		}
	}
	// A high power of each score lets the highest all but hide the others.
	float total = pow(max(rest, 0.0) * (0.25 + below), 8.0);
	Texel sum = Texel(vec4(0.0), vec3(0.0), 0.0);
	for (int i = 0; i < 3; i++) {
		if (most[i] > 0.04) {
			Texel seen = sample_layer(layers[i], spot);
			float score = pow(most[i] * (0.25 + seen.colour.a), 8.0);
			sum = Texel(sum.colour + vec4(seen.colour.rgb, 1.0) * score, sum.lean + seen.lean * score, sum.roughness + seen.roughness * score);
			total += score;
		}
	}
	if (sum.colour.a <= 0.0) {
		return sum;
	}
	float own = sum.colour.a;
	return Texel(vec4(sum.colour.rgb / own, own / total), sum.lean / own, sum.roughness / own);
}
