// Flat bands of light, a hard highlight and a rim, for your own meshes.
shader_type spatial;

#include "toon.gdshaderinc"

uniform vec4 albedo : source_color = vec4(1.0);
uniform sampler2D albedo_texture : source_color, hint_default_white, filter_linear_mipmap_anisotropic;
/** Steps of light, besides the shade. */
uniform int bands : hint_range(1, 6) = 2;
/** The width of the edge between two bands. It is never less than a pixel. */
uniform float softness : hint_range(0.0, 0.5) = 0.01;
/** The brightness of the highlight. */
uniform float highlight : hint_range(0.0, 1.0) = 0.0;
/** The brightness of the rim on the lit side. */
uniform float rim : hint_range(0.0, 1.0) = 0.25;

void fragment() {
	ALBEDO = albedo.rgb * texture(albedo_texture, UV).rgb;
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}

void light() {
	float facing = dot(NORMAL, LIGHT);
	float level = 0.0;
	for (int band = 0; band < bands; band++) {
		level += toon_band(facing, 0.1 + 0.9 * float(band) / float(bands), softness) / float(bands);
	}
	vec3 arriving = LIGHT_COLOR / PI * ATTENUATION;
	float glint = highlight * toon_band(dot(NORMAL, normalize(LIGHT + VIEW)), 0.985, 0.1 * softness);
	float edge = rim * toon_band(1.0 - dot(NORMAL, VIEW), 0.7, softness);
	DIFFUSE_LIGHT += arriving * level;
	SPECULAR_LIGHT += arriving * (glint + edge) * toon_band(facing, 0.1, softness);
}
