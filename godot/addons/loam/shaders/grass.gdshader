// Shapes, bends and colours the blades that the compute pass places.
//
// The mesh runs from y = 0 at the root to 1 at the tip, with x at -1 and 1. An instance's basis is
// its half width, its height, and the way that it faces. Its custom data is the ground's normal in x
// and z, and two random numbers.
shader_type spatial;
render_mode cull_disabled, skip_vertex_transform;

#include "meadow.gdshaderinc"

// Along the world's x and z, from 0 to 1 long.
uniform vec2 wind;

varying vec3 tint;
varying vec3 lit_normal;

// Gusts roll downwind over the field, and each blade flutters within them.
vec2 wind_at(vec2 place, float phase) {
	// Godot's TIME starts again every hour; a whole number of these waves fits into that.
	float beat = TIME * TAU / 3.6;
	float front = dot(place, wind) / max(length(wind), 0.001);
	float gust = sin(front * 0.45 - beat + 7.0 * value_noise(place / 11.0));
	float flutter = sin(beat * 4.0 + phase * TAU);
	return wind * (1.0 + 0.7 * gust) + vec2(-wind.y, wind.x) * 0.22 * flutter;
}

void vertex() {
	vec3 root = MODEL_MATRIX[3].xyz;
	vec3 side = MODEL_MATRIX[0].xyz;
	float height = MODEL_MATRIX[1].y;
	vec3 facing = MODEL_MATRIX[2].xyz;
	vec4 custom = INSTANCE_CUSTOM;
	float along = VERTEX.y;

	// The blade is an arc of a circle, so it keeps its length however far it bends.
	vec2 lean = facing.xz * mix(0.25, 1.3, custom.z * custom.z) + wind_at(root.xz, custom.w);
	float curl = clamp(length(lean), 0.001, 2.4);
	vec3 away = vec3(lean.x, 0.0, lean.y) / max(length(lean), 0.001);
	float angle = curl * along;
	vec3 spine = (away * (1.0 - cos(angle)) + vec3(0.0, sin(angle), 0.0)) * height / curl;
	vec3 point = root + spine + side * VERTEX.x * (1.0 - 0.75 * along * along);

	// Far blades are lit and coloured as the ground is, which keeps them from sparkling.
	float closeness = 1.0 - smoothstep(4.0, 45.0, distance(root, CAMERA_POSITION_WORLD));
	vec3 ground = vec3(custom.x, sqrt(1.0 - dot(custom.xy, custom.xy)), custom.y);
	vec3 face = cross(normalize(side), away * sin(angle) + vec3(0.0, cos(angle), 0.0));
	face *= sign(dot(face, CAMERA_POSITION_WORLD - point));
	vec3 normal = normalize(ground + (0.45 * face + 0.2 * normalize(side) * VERTEX.x) * closeness);
	vec3 shade = mix(vec3(0.42, 0.5, 0.45), vec3(1.6, 1.42, 1.25), along) * mix(0.8, 1.15, custom.w);
	shade *= mix(vec3(1.0), vec3(1.9, 1.2, 1.7), step(0.95, custom.w) * along * closeness);
	tint = meadow_colour(root.xz) * mix(vec3(0.85), shade, 0.3 + 0.7 * closeness);

	VERTEX = (VIEW_MATRIX * vec4(point, 1.0)).xyz;
	NORMAL = mat3(VIEW_MATRIX) * normal;
	lit_normal = NORMAL;
}

void fragment() {
	// With MSAA a varying is extrapolated past the edge of a thin triangle.
	ALBEDO = clamp(tint, 0.0, 0.6);
	// NORMAL itself is flipped on the back of a blade.
	NORMAL = normalize(lit_normal);
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}
