// The fragment() of a StandardMaterial3D. Its uniforms have the names of that class's properties.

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

// The last channel is the grey of the first three.
float channel_of(vec4 texel, int channel) {
	return channel < 4 ? texel[min(channel, 3)] : dot(texel.rgb, vec3(1.0 / 3.0));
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
#ifdef IS_HIDDEN
	if (IS_HIDDEN) {
		discard;
	}
#endif
}
