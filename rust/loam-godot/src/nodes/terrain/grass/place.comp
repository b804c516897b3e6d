#version 450
// Places and culls the blades of one tile a work group, and appends them to a tier's MultiMesh.

layout(local_size_x = 64) in;

layout(set = 0, binding = 0, std430) restrict readonly buffer View {
	vec4 planes[6]; // Their normals point out of the frustum.
	vec3 eye;
	float view_distance;
	ivec2 first_tile; // Direct3D 12 does not tell a shader how many work groups there are.
	ivec2 window_origin;
	uvec2 capacities;
	float density;
	float blade_height;
	float water_level;
	float full_density_radius;
	float near_tier_radius;
	int tile_size;
};

// Three rows of a transform, then custom data. grass.gdshader unpacks it.
struct Instance { vec4 rows[4]; };
layout(set = 0, binding = 1, std430) restrict writeonly buffer NearBlades { Instance near_blades[]; };
layout(set = 0, binding = 2, std430) restrict writeonly buffer FarBlades { Instance far_blades[]; };
layout(set = 0, binding = 3) uniform sampler2D ground_map;
layout(set = 0, binding = 4) uniform sampler2D growth_map;
layout(set = 1, binding = 0, std430) restrict buffer NearCommand { uint near_indices; uint near_count; };
layout(set = 2, binding = 0, std430) restrict buffer FarCommand { uint far_indices; uint far_count; };

#include blade

bool out_of_view(vec3 centre, float radius) {
	for (int i = 0; i < 6; i++) {
		if (dot(planes[i].xyz, centre) - planes[i].w > radius) {
			return true;
		}
	}
	return false;
}

void append(Instance blade, bool is_near) {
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

void main() {
	ivec2 tile = first_tile + ivec2(gl_WorkGroupID.xy);
	ivec2 corner = tile * tile_size;
	vec2 heights = vec2(1.0e30, -1.0e30);
	for (int z = 0; z <= tile_size; z++) {
		for (int x = 0; x <= tile_size; x++) {
			float height = ground_at(corner + ivec2(x, z));
			heights = vec2(min(heights.x, height), max(heights.y, height));
		}
	}
	vec3 low = vec3(corner.x, heights.x, corner.y);
	vec3 high = vec3(corner.x + tile_size, heights.y, corner.y + tile_size);
	float nearest = distance(clamp(eye, low, high), eye);
	float reach = distance(low, high) / 2.0 + TALLEST * blade_height + 2.0 * half_width_at(nearest);
	if (nearest > view_distance || high.y < water_level || out_of_view((low + high) / 2.0, reach)) {
		return;
	}

	float share = min(share_at(nearest), 1.0);
	for (uint index = gl_LocalInvocationIndex; rank_of(tile, index) < share; index += gl_WorkGroupSize.x) {
		vec3 root;
		vec4 form;
		vec4 look;
		vec2 ground;
		if (grow(tile, index, root, form, look, ground) && !out_of_view(root, form.x + form.y)) {
			Instance blade;
			blade.rows[0] = vec4(form.x, form.w, 0.0, root.x);
			blade.rows[1] = vec4(form.y, ground.x, 0.0, root.y);
			blade.rows[2] = vec4(form.z, ground.y, 1.0, root.z);
			blade.rows[3] = look;
			append(blade, distance(root, eye) < near_tier_radius);
		}
	}
}
