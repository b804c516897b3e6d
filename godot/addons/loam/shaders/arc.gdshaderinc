// What a teleport arc's dots and marker share. Shapes are signed distances in a square from -1 to 1.

uniform bool is_valid;

const vec3 VALID = vec3(0.15, 0.85, 1.0);
const vec3 INVALID = vec3(1.0, 0.1, 0.03);

float to_cross(vec2 point, float reach, float thickness) {
	point = abs(point);
	return length(point - min(0.5 * (point.x + point.y), reach)) - thickness;
}

// A shape with a dark edge, which shows on snow as it does at night.
vec4 paint(float gap, float edge) {
	float pixel = max(fwidth(gap), 1e-4);
	float inside = clamp(0.5 - gap / pixel, 0.0, 1.0);
	float outlined = clamp(0.5 - (gap - edge) / pixel, 0.0, 1.0);
	return vec4((is_valid ? VALID : INVALID) * mix(0.03, 1.0, inside), outlined * mix(0.85, 1.0, inside));
}
