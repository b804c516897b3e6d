// A StandardMaterial3D of a scattered scene, with wind and fades added. Its uniforms have the names of that class's properties.
shader_type spatial;
#ifdef TWO_SIDED
render_mode cull_disabled, world_vertex_coords;
#else
render_mode world_vertex_coords;
#endif

#include "scatter.gdshaderinc"

#ifdef NEAREST
#define FILTER filter_nearest_mipmap
#else
#define FILTER filter_linear_mipmap
#endif

uniform vec4 albedo_color : source_color;
uniform sampler2D albedo_texture : source_color, hint_default_white, FILTER, repeat_enable;
uniform float alpha_scissor_threshold;
uniform bool vertex_color_use_as_albedo;
uniform bool vertex_color_is_srgb;
uniform float metallic;
uniform float metallic_specular;
uniform sampler2D metallic_texture : hint_default_white, FILTER, repeat_enable;
uniform int metallic_texture_channel;
uniform float roughness;
uniform sampler2D roughness_texture : hint_default_white, FILTER, repeat_enable;
uniform int roughness_texture_channel;
uniform float normal_scale;
uniform sampler2D normal_texture : hint_normal, FILTER, repeat_enable;
uniform bool ao_enabled;
uniform sampler2D ao_texture : hint_default_white, FILTER, repeat_enable;
uniform int ao_texture_channel;
uniform float ao_light_affect;
uniform vec4 emission : source_color;
uniform sampler2D emission_texture : source_color, hint_default_black, FILTER, repeat_enable;
uniform float emission_energy_multiplier;
uniform int emission_operator;
uniform vec3 uv1_scale;
uniform vec3 uv1_offset;
// The item's origin in this mesh's space, and its rule's sway over its height.
uniform vec3 item_origin;
uniform float sway;

varying flat vec3 player;

// The last channel is the grey of the first three.
float channel_of(vec4 texel, int channel) {
	return channel < 4 ? texel[min(channel, 3)] : dot(texel.rgb, vec3(1.0 / 3.0));
}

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

void fragment() {
	vec4 colour = albedo_color * COLOR * texture(albedo_texture, UV);
	ALBEDO = colour.rgb;
	METALLIC = metallic * channel_of(texture(metallic_texture, UV), metallic_texture_channel);
	SPECULAR = metallic_specular;
	ROUGHNESS = roughness * channel_of(texture(roughness_texture, UV), roughness_texture_channel);
	AO = ao_enabled ? channel_of(texture(ao_texture, UV), ao_texture_channel) : 1.0;
	AO_LIGHT_AFFECT = ao_light_affect;
#ifdef BUMPY
	NORMAL_MAP = texture(normal_texture, UV).rgb;
	NORMAL_MAP_DEPTH = normal_scale;
#endif
#ifdef GLOWING
	vec3 glow = texture(emission_texture, UV).rgb;
	EMISSION = (emission_operator == 0 ? emission.rgb + glow : emission.rgb * glow) * emission_energy_multiplier;
#endif
#ifdef CUT
	if (colour.a < alpha_scissor_threshold) {
		discard;
	}
#endif
	if (!IN_SHADOW_PASS && is_faded(FRAGCOORD.xy, VERTEX, player)) {
		discard;
	}
}
