// The blades that the compute pass has placed. An instance's transform is only a parcel of numbers.
shader_type spatial;
render_mode cull_disabled, skip_vertex_transform;

#include "grass.gdshaderinc"

void vertex() {
	vec4 form = vec4(MODEL_MATRIX[0].xyz, MODEL_MATRIX[1].x);
	// A blade that does not show has all its vertices in one place.
	vec3 point = CAMERA_POSITION_WORLD;
	vec3 normal = vec3(0.0, 1.0, 0.0);
	vec4 colour = vec4(0.0);
	if (is_for_camera(INV_VIEW_MATRIX, PROJECTION_MATRIX)) {
		point = shape_blade(VERTEX, MODEL_MATRIX[3].xyz, form, INSTANCE_CUSTOM, MODEL_MATRIX[1].yz, CAMERA_POSITION_WORLD, normal, colour);
	}
	VERTEX = (VIEW_MATRIX * vec4(point, 1.0)).xyz;
	NORMAL = mat3(VIEW_MATRIX) * normal;
	lit_normal = NORMAL;
	tint = colour;
}
