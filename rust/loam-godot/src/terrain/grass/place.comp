#version 450
// Places and culls the blades of one tile a work group, and appends them to a tier's MultiMesh.
// Blade i of a tile is always in the same place; distance only decides how many of them show.

layout(local_size_x = 64) in;

layout(set = 0, binding = 0, std430) restrict readonly buffer View {
	vec4 planes[6]; // Their normals point out of the frustum.
	vec3 camera;
	float view_distance;
	ivec2 first_tile;
	ivec2 window_origin;
	uvec2 capacities;
	int window_side;
	int tile_size;
	float density;
	float blade_height;
	float full_density_radius;
	float near_tier_radius;
};

// Height, and clearance from bare ground.
layout(set = 0, binding = 1, std430) restrict readonly buffer Ground { vec2 ground[]; };

// Three rows of a transform, then custom data: the ground's normal in x and z, and two random numbers.
struct Blade { vec4 rows[4]; };
layout(set = 0, binding = 2, std430) restrict writeonly buffer NearBlades { Blade near_blades[]; };
layout(set = 0, binding = 3, std430) restrict writeonly buffer FarBlades { Blade far_blades[]; };
layout(set = 1, binding = 0, std430) restrict buffer NearCommand { uint near_indices; uint near_count; };
layout(set = 2, binding = 0, std430) restrict buffer FarCommand { uint far_indices; uint far_count; };

const float HALF_WIDTH = 0.014;
const float TALLEST = 2.0; // Times blade_height.
// The steps of the R2 sequence in 0.32 fixed point: any run of it from the start covers a tile evenly.
const uvec2 R2 = uvec2(3242174889u, 2447445414u);

uint mix32(uint bits) {
	bits = (bits ^ (bits >> 16)) * 0x7FEB352Du;
	bits = (bits ^ (bits >> 15)) * 0x846CA68Bu;
	return bits ^ (bits >> 16);
}

uint hash_cell(ivec2 cell) {
	return mix32(uint(cell.x) + mix32(uint(cell.y) + 0x9E3779B9u));
}

float value_noise(vec2 point) {
	ivec2 cell = ivec2(floor(point));
	vec2 t = smoothstep(0.0, 1.0, fract(point));
	vec4 corners = vec4(hash_cell(cell), hash_cell(cell + ivec2(1, 0)), hash_cell(cell + ivec2(0, 1)), hash_cell(cell + 1));
	return mix(mix(corners.x, corners.y, t.x), mix(corners.z, corners.w, t.x), t.y) / 4294967296.0;
}

vec2 ground_at(ivec2 point) {
	ivec2 place = clamp(point - window_origin, 0, window_side - 1);
	return ground[place.y * window_side + place.x];
}

// The terrain's own triangles: a cell is split from (x + 1, z) to (x, z + 1).
vec2 surface(ivec2 cell, vec2 within, out vec3 normal) {
	bool second = within.x + within.y > 1.0;
	vec2 corner = ground_at(cell + int(second));
	vec2 east = ground_at(cell + ivec2(1, 0));
	vec2 south = ground_at(cell + ivec2(0, 1));
	vec2 along_x = second ? corner - south : east - corner;
	vec2 along_z = second ? corner - east : south - corner;
	normal = normalize(vec3(-along_x.x, 1.0, -along_z.x));
	within -= float(second);
	return corner + along_x * within.x + along_z * within.y;
}

bool out_of_view(vec3 centre, float radius) {
	for (int i = 0; i < 6; i++) {
		if (dot(planes[i].xyz, centre) - planes[i].w > radius) {
			return true;
		}
	}
	return false;
}

// The share of a tile's blades that shows at a distance; above 1 near the camera.
float share_at(float range) {
	float ratio = full_density_radius / max(range, 0.01);
	return ratio * ratio;
}

float half_width_at(float range) {
	return HALF_WIDTH * max(1.0, range / full_density_radius);
}

void append(Blade blade, bool is_near) {
	if (is_near) {
		uint slot = atomicAdd(near_count, 1u);
		if (slot < capacities.x) {
			near_blades[slot] = blade;
		} else {
			atomicMin(near_count, capacities.x);
		}
	} else {
		uint slot = atomicAdd(far_count, 1u);
		if (slot < capacities.y) {
			far_blades[slot] = blade;
		} else {
			atomicMin(far_count, capacities.y);
		}
	}
}

void place(ivec2 corner, uint tile_hash, uint index, float rank) {
	uint bits = mix32(tile_hash + index);
	vec4 random = unpackUnorm4x8(bits);
	vec4 more = unpackUnorm4x8(mix32(bits));
	// The jitter hides the sequence's rows, and wraps round within the tile.
	uvec2 spot = R2 * index + uvec2(tile_hash, mix32(tile_hash)) + uvec2(more.zw * 2.0e8);
	vec2 offset = vec2(spot >> 8) / 16777216.0 * float(tile_size);
	vec3 normal;
	vec2 found = surface(corner + ivec2(offset), fract(offset), normal);
	vec3 root = vec3(vec2(corner) + offset, found.x).xzy;

	// A blade grows in and shrinks out, so that none ever pops.
	float range = distance(root, camera);
	float growth = clamp(4.0 * (1.0 - rank / share_at(range)), 0.0, 1.0);
	growth *= 1.0 - smoothstep(0.6 * view_distance, view_distance, range);
	growth *= smoothstep(0.0, 0.5, found.y - 0.5 * more.x);
	growth *= smoothstep(0.7, 0.8, normal.y);
	float lushness = 0.45 + 0.7 * value_noise(root.xz / 7.0) + 0.35 * value_noise(root.xz * 1.6);
	float height = blade_height * lushness * mix(0.65, 1.3, random.x) * growth;
	float half_width = half_width_at(range) * mix(0.7, 1.3, random.y) * sqrt(growth);
	if (growth < 0.02 || out_of_view(root, height + half_width)) {
		return;
	}

	float yaw = random.z * 6.2831853;
	vec2 side = vec2(cos(yaw), sin(yaw));
	Blade blade;
	blade.rows[0] = vec4(side.x * half_width, 0.0, -side.y, root.x);
	blade.rows[1] = vec4(0.0, height, 0.0, root.y);
	blade.rows[2] = vec4(side.y * half_width, 0.0, side.x, root.z);
	blade.rows[3] = vec4(normal.xz, random.w, more.y);
	append(blade, range < near_tier_radius);
}

void main() {
	ivec2 tile = first_tile + ivec2(gl_WorkGroupID.xy);
	ivec2 corner = tile * tile_size;
	vec2 heights = vec2(1.0e30, -1.0e30);
	for (int z = 0; z <= tile_size; z++) {
		for (int x = 0; x <= tile_size; x++) {
			float height = ground_at(corner + ivec2(x, z)).x;
			heights = vec2(min(heights.x, height), max(heights.y, height));
		}
	}
	vec3 low = vec3(corner.x, heights.x, corner.y);
	vec3 high = vec3(corner.x + tile_size, heights.y, corner.y + tile_size);
	float nearest = distance(clamp(camera, low, high), camera);
	float reach = distance(low, high) / 2.0 + TALLEST * blade_height + 2.0 * half_width_at(nearest);
	if (nearest > view_distance || out_of_view((low + high) / 2.0, reach)) {
		return;
	}

	uint tile_hash = hash_cell(tile);
	float blades = density * float(tile_size * tile_size);
	float shown = blades * min(share_at(nearest), 1.0);
	// Each tile ranks from its own fraction, so that a share of less than one blade is met on average.
	float first_rank = float(tile_hash >> 8) / 16777216.0;
	for (uint index = gl_LocalInvocationIndex; float(index) + first_rank < shown; index += gl_WorkGroupSize.x) {
		place(corner, tile_hash, index, (float(index) + first_rank) / blades);
	}
}
