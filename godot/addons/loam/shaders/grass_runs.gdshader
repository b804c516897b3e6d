// Grass with no compute pass: each vertex works out its own blade. An instance's origin is its tile's x, the number of
// its run within the tile, and its tile's z, counted from the eye's. A vertex's second UV is its blade within the run.
shader_type spatial;
render_mode cull_disabled, skip_vertex_transform;

uniform vec3 eye;
uniform ivec2 eye_tile;
uniform float view_distance;
uniform float density;
uniform float blade_height;
uniform float water_level;
uniform float full_density_radius;
uniform int tile_size;
uniform int run_length;
uniform highp sampler2D ground_map : filter_nearest, repeat_disable;
uniform sampler2D growth_map : filter_linear, repeat_disable;

#include "grass.gdshaderinc"
#include "blade.gdshaderinc"

void vertex() {
	ivec3 run = ivec3(round(MODEL_MATRIX[3].xyz));
	ivec2 tile = eye_tile + run.xz;
	ivec2 middle = tile * tile_size + ivec2(tile_size / 2);
	vec4 clip = PROJECTION_MATRIX * (VIEW_MATRIX * vec4(float(middle.x), ground_at(middle), float(middle.y), 1.0));
	vec2 slack = (abs(vec2(PROJECTION_MATRIX[0].x, PROJECTION_MATRIX[1].y)) + 1.0) * (float(tile_size) + TALLEST * blade_height);

	vec3 root;
	vec4 form;
	vec4 look;
	vec2 ground;
	// A blade that does not show has all its vertices in one place.
	vec3 point = eye;
	vec3 normal = vec3(0.0, 1.0, 0.0);
	vec4 colour = vec4(0.0);
	if (all(lessThan(abs(clip.xy), clip.w + slack)) && is_for_camera(INV_VIEW_MATRIX, PROJECTION_MATRIX)) {
		if (grow(tile, uint(run.y * run_length + int(UV2.x + 0.5)), root, form, look, ground)) {
			point = shape_blade(VERTEX, root, form, look, ground, eye, normal, colour);
		}
	}
	VERTEX = (VIEW_MATRIX * vec4(point, 1.0)).xyz;
	NORMAL = mat3(VIEW_MATRIX) * normal;
	lit_normal = NORMAL;
	tint = colour;
}
