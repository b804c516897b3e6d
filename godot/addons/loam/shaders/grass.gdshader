// The blades that the compute pass has placed. An instance's transform is only a parcel of numbers.
shader_type spatial;
render_mode cull_disabled, skip_vertex_transform;

#include "grass.gdshaderinc"

void vertex() {
	vec4 form = vec4(MODEL_MATRIX[0].xyz, MODEL_MATRIX[1].x);
	vec3 normal;
	vec4 colour;
	vec3 point = shape_blade(VERTEX.xy, MODEL_MATRIX[3].xyz, form, INSTANCE_CUSTOM, MODEL_MATRIX[1].yz, CAMERA_POSITION_WORLD, normal, colour);
	VERTEX = (VIEW_MATRIX * vec4(point, 1.0)).xyz;
	NORMAL = mat3(VIEW_MATRIX) * normal;
	lit_normal = NORMAL;
	tint = colour;
}
