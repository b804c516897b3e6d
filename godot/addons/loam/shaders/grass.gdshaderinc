// Shapes, bends and colours a blade of grass. Its mesh runs from y = 0 at the root to 1 at the tip, with x at -1 and 1.
// With OWN_SHAPE it is the user's, and keeps its proportions.

#include "land.gdshaderinc"
#include "toon.gdshaderinc"

// Along the world's x and z, from 0 to 1 long.
uniform vec2 wind;
// Balls that push the blades aside.
uniform vec4 walkers[32];
uniform int walker_count;
uniform ivec2 window_origin;
// The shares of the biomes, in one square below another.
uniform sampler2D biome_map : filter_linear, repeat_disable;
// The alpha is how much of the biome's colour each replaces.
uniform vec4 root_colour;
uniform vec4 tip_colour;
uniform sampler2D picture : filter_linear_mipmap, repeat_disable;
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
		vec3 away = root - walkers[i].xyz;
		push += away.xz / max(length(away.xz), 0.01) * (1.0 - smoothstep(0.0, 0.75, length(away) - walkers[i].w));
	}
	return 2.6 * push;
}

mat3 palette_at(vec2 place) {
	vec2 size = vec2(textureSize(biome_map, 0));
	vec2 uv = (place - vec2(window_origin) + 0.5) / size;
	vec4 added = biome_count > 5 ? textureLod(biome_map, uv + vec2(0.0, size.x / size.y), 0.0) : vec4(0.0);
	vec4 more = biome_count > 9 ? textureLod(biome_map, uv + vec2(0.0, 2.0 * size.x / size.y), 0.0) : vec4(0.0);
	return turf_palette(textureLod(biome_map, uv, 0.0), added, more);
}

// The arguments are those of `grow` in blade.gdshaderinc. It gives a point in the world.
vec3 shape_blade(vec3 corner, vec3 root, vec4 form, vec4 look, vec2 ground, vec3 camera, out vec3 normal, out vec4 colour) {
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
#ifdef OWN_SHAPE
	float spread = form.x * sqrt(max(1.0, 0.1 * distance(root, camera)));
	vec3 point = root + mix(vec3(0.0, along * form.x, 0.0), spine, 0.55) + (side * corner.x + cross(side, vec3(0.0, 1.0, 0.0)) * corner.z) * spread;
#else
	vec3 point = root + spine + side * form.y * corner.x * (1.0 - 0.75 * along * along);
#endif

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
	vec3 turf = turf_colour(root.xz, palette_at(root.xz)) * mix(vec3(0.92), shade, 0.25 + 0.75 * closeness);
	vec4 own = mix(vec4(root_colour.rgb, 1.0) * root_colour.a, vec4(tip_colour.rgb, 1.0) * tip_colour.a, along);
	colour = vec4(turf * (1.0 - own.a) + own.rgb * mix(0.88, 1.1, look.z), mix(0.38, along, closeness));
	return point;
}

void fragment() {
	// With MSAA a varying is extrapolated past the edge of a thin triangle.
	vec3 colour = clamp(tint.rgb, 0.0, 0.7);
#ifdef TEXTURED
	vec4 painted = texture(picture, UV);
	if (is_cut_out(painted.a, UV * vec2(textureSize(picture, 0)))) {
		discard;
	}
	// Grey takes the grass's colour, and any other keeps its own.
	vec3 own = pow(painted.rgb, vec3(2.2));
	float brightest = max(own.r, max(own.g, own.b));
	colour = mix(colour * own, own, smoothstep(0.1, 0.4, 1.0 - min(own.r, min(own.g, own.b)) / max(brightest, 0.001)));
#endif
	ALBEDO = from_linear(colour);
	// NORMAL itself is flipped on the back of a blade.
	NORMAL = normalize(lit_normal);
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
#ifdef STANDARD_LIGHTING
	BACKLIGHT = vec3(0.3 * clamp(tint.a, 0.0, 1.0));
#endif
}

#ifndef STANDARD_LIGHTING
void light() {
	vec3 through = back_light(LIGHT, VIEW) * clamp(tint.a, 0.0, 1.0);
	DIFFUSE_LIGHT += LIGHT_COLOR / PI * ATTENUATION * (toon_land(dot(NORMAL, LIGHT)) + 1.2 * through);
}
#endif
