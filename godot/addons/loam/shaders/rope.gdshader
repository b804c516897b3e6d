// Three strands of twisted fibre.
shader_type spatial;

uniform vec4 albedo : source_color = vec4(0.72, 0.58, 0.38, 1.0);
uniform float radius = 0.025;

void fragment() {
	float along = UV.y / (3.0 * radius);
	float clear = 1.0 - smoothstep(0.2, 0.6, fwidth(along));
	float across = 2.0 * fract(3.0 * UV.x + along) - 1.0;
	ALBEDO = albedo.rgb * mix(0.82, 1.0 - 0.55 * across * across, clear);
	NORMAL = normalize(NORMAL + 0.5 * clear * across * TANGENT);
	ROUGHNESS = 1.0;
	SPECULAR = 0.1;
}
