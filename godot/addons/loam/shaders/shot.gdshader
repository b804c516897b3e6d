// The default shot: a ball with a white heart, drawn out into a tail.
shader_type spatial;
render_mode unshaded;

uniform vec3 glow : source_color = vec3(1.0, 0.6, 0.15);

varying float tail;

void vertex() {
	tail = max(VERTEX.z, 0.0) / 0.05;
	VERTEX.z += 0.6 * tail * tail;
}

void fragment() {
	float heart = pow(max(dot(NORMAL, VIEW), 0.0), 3.0) * (1.0 - 0.6 * tail);
	ALBEDO = 2.0 * mix(glow, vec3(1.0), 0.8 * heart);
}
