// A StandardMaterial3D of a crowd's scene, with baked animation and each agent's tint added.
shader_type spatial;
#ifdef TWO_SIDED
render_mode cull_disabled;
#endif
#ifdef UNSHADED
render_mode unshaded;
#endif

#include "crowd.gdshaderinc"
#include "standard.gdshaderinc"

void vertex() {
	loam_animate(INSTANCE_CUSTOM, CUSTOM0, CUSTOM1, VERTEX, NORMAL, TANGENT, BINORMAL);
	UV = UV * uv1_scale.xy + uv1_offset.xy;
	// Tints and vertex colours both come in sRGB.
	if (!OUTPUT_IS_SRGB) {
		COLOR.rgb = pow(COLOR.rgb, vec3(2.2));
	}
}
