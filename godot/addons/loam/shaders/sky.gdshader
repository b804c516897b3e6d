// LoamSky3D's sky: its gradient, the sun, the moon, stars and clouds. The node works out the colours.
shader_type sky;

#include "noise.gdshaderinc"
#include "toon.gdshaderinc"

uniform vec3 to_sun = vec3(0.0, 1.0, 0.0);
uniform vec3 zenith;
uniform vec3 horizon;
uniform vec3 glow;
uniform float cloud_cover;
uniform float overcast;
// How far the wind has carried the clouds, which repeat after 256.
uniform vec2 drift;

float disc(vec3 view, vec3 centre, float radius) {
	return 1.0 - smoothstep(0.92 * radius, radius, distance(view, centre));
}

float stars(vec3 view) {
	vec2 place = view.xz / (1.0 + view.y) * 150.0;
	ivec2 cell = ivec2(floor(place));
	float brightness = smoothstep(0.96, 1.0, cell_random(cell));
	vec2 middle = 0.25 + 0.5 * vec2(cell_random(cell + 911), cell_random(cell - 577));
	return brightness * brightness * (1.0 - smoothstep(0.04, 0.22, distance(fract(place), middle)));
}

vec3 moon(vec3 view) {
	float seas = smoothstep(0.4, 0.65, cloudy_noise(vec2(view.z + to_sun.z, view.x + to_sun.x - view.y - to_sun.y) * 55.0 + 9.0));
	float halo = 0.1 * exp(-9.0 * distance(view, -to_sun));
	return vec3(0.75, 0.85, 1.0) * (disc(view, -to_sun, 0.03) * (1.7 - 0.9 * seas) + halo);
}

float repeating_noise(vec2 point) {
	ivec2 cell = ivec2(floor(point));
	vec2 t = smoothstep(0.0, 1.0, fract(point));
	float north = mix(cell_random(cell & ivec2(255)), cell_random((cell + ivec2(1, 0)) & ivec2(255)), t.x);
	float south = mix(cell_random((cell + ivec2(0, 1)) & ivec2(255)), cell_random((cell + 1) & ivec2(255)), t.x);
	return mix(north, south, t.y);
}

// Above 0 inside a cloud. Each octave is turned by whole numbers, so that all repeat together.
float cloud_at(vec2 deck) {
	const mat2 TURN = mat2(vec2(2.0, 1.0), vec2(-1.0, 2.0));
	const float WEIGHTS[5] = {0.45, 0.25, 0.2, 0.07, 0.03};
	vec2 point = deck;
	float sum = 0.0;
	for (int octave = 0; octave < 5; octave++) {
		sum += WEIGHTS[octave] * repeating_noise(point);
		point = mod(TURN * point, 256.0);
	}
	return sum - mix(0.9, 0.2, cloud_cover);
}

vec3 with_clouds(vec3 colour, vec3 view, vec3 low_sky, float night) {
	vec2 deck = view.xz / (view.y + 0.22) * 1.7 - drift;
	float thickness = cloud_at(deck);
	// A cloud is bright on the side that thins out towards the light, and towards the top of the sky.
	vec2 to_light = 0.1 * to_sun.xz * (1.0 - 2.0 * night) - 0.07 * view.xz;
	float lit = smoothstep(-0.07, 0.07, thickness - cloud_at(deck + to_light) + 0.04 - 0.3 * thickness);
	vec3 bright = mix(0.55 * (glow + low_sky), vec3(1.5, 1.45, 1.35), smoothstep(0.08, 0.4, to_sun.y)) * (1.0 + night);
	vec3 shaded = mix(zenith, horizon, 0.75) + 0.12 * bright;
	vec3 grey = mix(horizon, 0.8 * zenith, smoothstep(0.1, 0.55, thickness));
	vec3 cloud = mix(mix(shaded, bright, lit), grey, smoothstep(0.0, 0.8, overcast));
	return mix(colour, cloud, smoothstep(0.0, 0.05 + 0.2 * overcast, thickness) * smoothstep(0.015, 0.14, view.y));
}

void sky() {
	float up = max(EYEDIR.y, 0.0);
	float sunward = 0.5 + 0.5 * dot(EYEDIR, to_sun);
	float night = smoothstep(0.0, 0.2, -to_sun.y);
	vec3 low_sky = mix(horizon, glow, pow(sunward, 4.0));
	vec3 colour = mix(zenith, low_sky, pow(1.0 - up, 5.0 - 1.5 * sunward * (1.0 - smoothstep(0.1, 0.3, abs(to_sun.y)))));
	colour += glow * (1.0 - night) * (1.0 - 0.8 * overcast) * (0.16 * pow(sunward, 50.0) + 0.5 * pow(sunward, 900.0));

	if (!AT_CUBEMAP_PASS && EYEDIR.y > 0.0) {
		float clear = smoothstep(0.0, 0.03, up) * (1.0 - overcast) * (1.0 - overcast);
		colour += (glow + 0.15) * 14.0 * disc(EYEDIR, to_sun, 0.022) * clear;
		colour += night * clear * (moon(EYEDIR) + 1.6 * stars(EYEDIR) * sqrt(up) * (1.0 - disc(EYEDIR, -to_sun, 0.04)));
		colour = with_clouds(colour, EYEDIR, low_sky, night);
	}
	COLOR = from_linear(colour);
}
