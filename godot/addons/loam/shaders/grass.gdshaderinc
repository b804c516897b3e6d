// Shapes, bends and colours a blade of grass. Its mesh runs from y = 0 at the root to 1 at the tip, with x at -1 and 1.

#include "land.gdshaderinc"
#include "toon.gdshaderinc"

// Along the world's x and z, from 0 to 1 long.
uniform vec2 wind;
uniform vec3 walkers[16];
uniform int walker_count;
uniform ivec2 window_origin;
uniform sampler2D biome_map : filter_linear, repeat_disable;
// On a split screen, two rows for each camera: its position and then its z axis, each with one of its projection's
// scales. These blades are for `own_camera`. With one camera the count is 0.
uniform vec4 cameras[10];
uniform int camera_count = 0;
uniform int own_camera;

// A colour, and how much light comes through.
varying vec4 tint;
varying vec3 lit_normal;

// Whether the camera that is drawing is more like the one that these blades are for than like any other.
bool is_for_camera(mat4 transform, mat4 projection) {
	vec4 place = vec4(transform[3].xyz, abs(projection[0].x));
	vec4 axis = vec4(transform[2].xyz, abs(projection[1].y));
	int likeliest = own_camera;
	float least = 1.0e30;
	for (int i = 0; i < camera_count; i++) {
		float gap = distance(place, cameras[2 * i]) + distance(axis, cameras[2 * i + 1]);
		if (gap < least) {
			least = gap;
			likeliest = i;
		}
	}
	return likeliest == own_camera;
}

// From 0 to 1. Gusts roll downwind over the field. Godot's TIME starts again every hour, and a whole number of these
// waves fits into that.
float gust_at(vec2 place) {
	float front = dot(place, wind) / max(length(wind), 0.001);
	float wave = 0.5 + 0.5 * sin(front * 0.33 - TIME * TAU / 3.6 + 7.0 * value_noise(place / 13.0));
	return wave * wave;
}

vec2 trampling(vec3 root) {
	vec2 push = vec2(0.0);
	for (int i = 0; i < walker_count; i++) {
		vec3 away = root - walkers[i];
		push += away.xz / max(length(away.xz), 0.01) * (1.0 - smoothstep(0.35, 1.1, length(away)));
	}
	return 2.6 * push;
}

// The arguments are those of `grow` in blade.gdshaderinc. It gives a point in the world.
vec3 shape_blade(vec2 corner, vec3 root, vec4 form, vec4 look, vec2 ground, vec3 camera, out vec3 normal, out vec4 colour) {
	float along = corner.y;
	float gust = gust_at(root.xz);
	float flutter = sin(TIME * TAU / 0.9 + look.z * TAU);
	vec2 lean = form.zw + wind * (0.5 + 1.7 * gust) + vec2(-wind.y, wind.x) * 0.22 * flutter + trampling(root);

	// The blade is an arc of a circle, so it keeps its length however far it bends.
	float curl = clamp(length(lean), 0.001, 2.6);
	vec3 away = vec3(lean.x, 0.0, lean.y) / max(length(lean), 0.001);
	float angle = curl * along;
	vec3 side = vec3(cos(look.x), 0.0, sin(look.x));
	vec3 spine = (away * (1.0 - cos(angle)) + vec3(0.0, sin(angle), 0.0)) * form.x / curl;
	vec3 point = root + spine + side * form.y * corner.x * (1.0 - 0.75 * along * along);

	// Far blades are lit and coloured as the ground is, which keeps them from sparkling.
	float closeness = 1.0 - smoothstep(4.0, 55.0, distance(root, camera));
	vec3 face = cross(side, away * sin(angle) + vec3(0.0, cos(angle), 0.0));
	face *= sign(dot(face, camera - point));
	normal = vec3(ground.x, sqrt(1.0 - dot(ground, ground)), ground.y);
	normal = normalize(normal + (0.25 * face + 0.1 * side * corner.x) * closeness);

	vec3 shade = mix(vec3(0.36, 0.48, 0.55), vec3(1.65, 1.42, 1.3), along) * mix(0.88, 1.1, look.z);
	shade *= mix(vec3(0.8, 0.92, 1.1), vec3(1.25, 1.06, 0.9), look.w);
	shade *= mix(vec3(1.0), vec3(1.9, 1.2, 1.9), step(0.97, look.z) * along * closeness);
	shade *= 1.0 + 0.6 * gust * along * length(wind);
	vec2 texel = root.xz - vec2(window_origin) + 0.5;
	vec4 biomes = textureLod(biome_map, texel / vec2(textureSize(biome_map, 0)), 0.0);
	colour = vec4(turf_colour(root.xz, biomes) * mix(vec3(0.92), shade, 0.25 + 0.75 * closeness), mix(0.38, along, closeness));
	return point;
}

void fragment() {
	// With MSAA a varying is extrapolated past the edge of a thin triangle.
	ALBEDO = from_linear(clamp(tint.rgb, 0.0, 0.7));
	// NORMAL itself is flipped on the back of a blade.
	NORMAL = normalize(lit_normal);
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}

void light() {
	vec3 through = back_light(LIGHT, VIEW) * clamp(tint.a, 0.0, 1.0);
	DIFFUSE_LIGHT += LIGHT_COLOR / PI * ATTENUATION * (toon_land(dot(NORMAL, LIGHT)) + 1.2 * through);
}
