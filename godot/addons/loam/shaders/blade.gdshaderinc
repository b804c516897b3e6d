// Where each blade of grass is, and what it is like. Blade i of a tile is always in the same place; distance only
// decides how many of them show.
//
// The compute pass is built with this file too, so it keeps to what GLSL and Godot's language share. Whatever includes
// it declares eye, view_distance, density, blade_height, water_level, full_density_radius, tile_size, window_origin,
// ground_map (heights) and growth_map (clearance from bare ground, height, density, and the share of highland).

const float HALF_WIDTH = 0.013;
const float TALLEST = 3.2; // Times blade_height.
const float CLUMP_SIZE = 0.55;

uint mix32(uint value) {
	uint bits = (value ^ (value >> 16u)) * 2146121005u;
	bits = (bits ^ (bits >> 15u)) * 2221713035u;
	return bits ^ (bits >> 16u);
}

uint hash_cell(ivec2 cell) {
	return mix32(uint(cell.x) + mix32(uint(cell.y) + 2654435769u));
}

vec4 randoms(uint bits) {
	return vec4(uvec4(bits, bits >> 8u, bits >> 16u, bits >> 24u) & uvec4(255u)) / 255.0;
}

float lushness_at(vec2 point) {
	ivec2 cell = ivec2(floor(point));
	vec2 t = smoothstep(0.0, 1.0, fract(point));
	uvec4 bits = uvec4(hash_cell(cell), hash_cell(cell + ivec2(1, 0)), hash_cell(cell + ivec2(0, 1)), hash_cell(cell + ivec2(1)));
	vec4 corners = vec4(bits >> 8u) / 16777216.0;
	return mix(mix(corners.x, corners.y, t.x), mix(corners.z, corners.w, t.x), t.y);
}

ivec2 texel_of(ivec2 point) {
	return clamp(point - window_origin, ivec2(0), textureSize(ground_map, 0) - ivec2(1));
}

float ground_at(ivec2 point) {
	return texelFetch(ground_map, texel_of(point), 0).x;
}

// The terrain's own triangles: a cell is split from (x + 1, z) to (x, z + 1).
float surface(ivec2 cell, vec2 within, out vec3 normal) {
	bool second = within.x + within.y > 1.0;
	float corner = ground_at(cell + ivec2(int(second)));
	float east = ground_at(cell + ivec2(1, 0));
	float south = ground_at(cell + ivec2(0, 1));
	float along_x = second ? corner - south : east - corner;
	float along_z = second ? corner - east : south - corner;
	normal = normalize(vec3(-along_x, 1.0, -along_z));
	return corner + along_x * (within.x - float(second)) + along_z * (within.y - float(second));
}

// The way from the middle of the nearest clump, in clumps, and two numbers of that clump's own.
vec4 clump_at(vec2 place) {
	vec2 point = place / CLUMP_SIZE;
	vec4 nearest = vec4(9.0);
	for (int i = 0; i < 4; i++) {
		ivec2 cell = ivec2(floor(point)) + ivec2(i % 2, i / 2);
		vec4 random = randoms(hash_cell(cell));
		vec2 away = point - vec2(cell) + 0.7 * (random.xy - 0.5);
		nearest = dot(away, away) < dot(nearest.xy, nearest.xy) ? vec4(away, random.zw) : nearest;
	}
	return nearest;
}

// The share of a tile's blades that shows at a distance; above 1 near the camera.
float share_at(float range) {
	float ratio = full_density_radius / max(range, 0.01);
	return ratio * ratio;
}

float half_width_at(float range) {
	return HALF_WIDTH * max(1.0, range / full_density_radius);
}

// A blade shows while the share is above this. Each tile starts from its own fraction, so that a share of less than
// one blade is met on average.
float rank_of(ivec2 tile, uint index) {
	return (float(index) + float(hash_cell(tile) >> 8u) / 16777216.0) / max(density * float(tile_size * tile_size), 1e-9);
}

// Whether the blade shows. `form` is its height, its half width and its lean in x and z. `look` is its yaw, two numbers
// of its own and one of its clump's. `ground` is the x and z of the ground's normal.
bool grow(ivec2 tile, uint index, out vec3 root, out vec4 form, out vec4 look, out vec2 ground) {
	uint tile_hash = hash_cell(tile);
	uint bits = mix32(tile_hash + index);
	vec4 random = randoms(bits);
	vec4 more = randoms(mix32(bits));
	// The steps of the R2 sequence, in 0.32 fixed point: any run of it from the start covers a tile evenly. The jitter
	// hides its rows, and wraps round within the tile.
	uvec2 spot = uvec2(3242174889u, 2447445414u) * index + uvec2(tile_hash, mix32(tile_hash)) + uvec2(more.zw * 2.0e8);
	vec2 offset = vec2(spot >> 8u) / 16777216.0 * float(tile_size);
	ivec2 cell = tile * tile_size + ivec2(offset);
	vec3 normal;
	root = vec3(vec2(tile * tile_size) + offset, surface(cell, fract(offset), normal)).xzy;
	vec4 site = textureLod(growth_map, (vec2(tile * tile_size - window_origin) + offset + 0.5) / vec2(textureSize(growth_map, 0)), 0.0);
	float clearance = 8.0 * site.x - 4.0;
	ground = normal.xz;

	// A blade grows in and shrinks out, so that none ever pops.
	float range = distance(root, eye);
	float rank = rank_of(tile, index);
	float growth = clamp(4.0 * (1.0 - rank / share_at(range)), 0.0, 1.0) * step(rank, 1.0);
	growth *= 1.0 - smoothstep(0.6 * view_distance, view_distance, range);
	growth *= smoothstep(0.0, 0.6, clearance - 0.5 * more.x) * mix(0.55, 1.0, smoothstep(0.0, 2.5, clearance));
	growth *= smoothstep(0.2, 0.5, root.y - water_level - 0.2 * more.x);

	growth *= step(0.002 + 0.99 * randoms(mix32(bits + 1u)).x, site.z);
	growth *= smoothstep(0.74, 0.82, normal.y - 0.1 * site.w);
	if (growth < 0.02) {
		return false;
	}
	vec4 clump = clump_at(root.xz);
	float stature = 2.0 * site.y;
	stature *= (0.55 + 0.6 * lushness_at(root.xz / 7.0)) * mix(0.7, 1.3, clump.z) * mix(0.75, 1.2, random.x);
	float yaw = random.z * 6.2831853;
	vec2 lean = 1.2 * clump.xy + vec2(-sin(yaw), cos(yaw)) * mix(0.1, 1.0, random.w * random.w);
	form = vec4(blade_height * stature * growth, half_width_at(range) * mix(0.7, 1.3, random.y) * sqrt(growth), lean);
	look = vec4(yaw, random.w, more.y, clump.w);
	return true;
}
