// A grey-box surface with a line every metre, which gives the eyes a sense of scale.
shader_type spatial;

uniform vec3 albedo : source_color;

varying vec3 place;
varying vec3 facing;

void vertex() {
	place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
	facing = abs(MODEL_NORMAL_MATRIX * NORMAL);
}

void fragment() {
	vec2 point = facing.y > 0.7 ? place.xz : facing.x > 0.7 ? place.zy : place.xy;
	vec2 width = max(fwidth(point), 0.02);
	vec2 line = (1.0 - smoothstep(vec2(0.0), width, abs(fract(point + 0.5) - 0.5))) * 0.02 / width;
	ALBEDO = albedo * (1.0 - 0.5 * max(line.x, line.y));
	ROUGHNESS = 0.9;
}
