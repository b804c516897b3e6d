// A StandardMaterial3D of a scattered scene, with wind and fades added.
shader_type spatial;
#ifdef TWO_SIDED
render_mode cull_disabled, world_vertex_coords;
#else
render_mode world_vertex_coords;
#endif

#include "scatter.gdshaderinc"

// The item's origin in this mesh's space, and its rule's sway over its height.
uniform vec3 item_origin;
uniform float sway;

varying flat vec3 player;

#define IS_HIDDEN !IN_SHADOW_PASS && is_faded(FRAGCOORD.xy, VERTEX, player)
#include "standard.gdshaderinc"

void vertex() {
	vec3 origin = (MODEL_MATRIX * vec4(item_origin, 1.0)).xyz;
	vec3 offset = (VERTEX - origin) * size_at(origin, MAIN_CAM_INV_VIEW_MATRIX);
	// Movement would make every shadow shimmer.
	float gust = 0.5 + (IN_SHADOW_PASS ? 0.0 : 0.5 * sway_at(origin));
	offset.xz += wind * 0.09 * sway * offset.y * max(offset.y, 0.0) * gust;
	VERTEX = origin + offset;
	UV = UV * uv1_scale.xy + uv1_offset.xy;
	player = player_in_view(CAMERA_POSITION_WORLD, VIEW_MATRIX);
	if (!vertex_color_use_as_albedo) {
		COLOR = vec4(1.0);
	} else if (vertex_color_is_srgb && !OUTPUT_IS_SRGB) {
		COLOR.rgb = pow(COLOR.rgb, vec3(2.2));
	}
}
