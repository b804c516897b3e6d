// The demo's sky: day, dusk and night by the sun's height, with clouds, a moon and stars.
shader_type sky;

#include "res://addons/loam/shaders/noise.gdshaderinc"

uniform vec3 to_sun = vec3(0.6, 0.64, 0.48);

float disc(vec3 view, vec3 centre, float radius) {
	return 1.0 - smoothstep(0.85 * radius, radius, distance(view, centre));
}

float stars(vec3 view) {
	vec2 place = view.xz / (1.0 + view.y) * 130.0;
	float brightness = smoothstep(0.975, 1.0, cell_random(ivec2(floor(place))));
	return brightness * (1.0 - smoothstep(0.05, 0.25, length(fract(place) - 0.5)));
}

void sky() {
	float day = smoothstep(-0.16, 0.22, to_sun.y);
	float dusk = 1.0 - smoothstep(0.0, 0.3, abs(to_sun.y));
	float up = max(EYEDIR.y, 0.0);
	float sunward = 0.5 + 0.5 * dot(EYEDIR, to_sun);

	vec3 zenith = mix(vec3(0.006, 0.011, 0.032), vec3(0.09, 0.24, 0.62), day);
	vec3 horizon = mix(vec3(0.025, 0.036, 0.07), vec3(0.56, 0.68, 0.82), day);
	horizon = mix(horizon, vec3(1.0, 0.38, 0.13), dusk * (0.15 + 0.8 * sunward * sunward));
	vec3 colour = mix(zenith, horizon, pow(1.0 - up, 4.0));
	colour += vec3(1.0, 0.75, 0.45) * day * (0.25 * pow(sunward, 40.0) + 0.5 * pow(sunward, 700.0));

	if (!AT_CUBEMAP_PASS && EYEDIR.y > 0.0) {
		colour += mix(vec3(14.0, 12.0, 9.0), vec3(9.0, 3.5, 1.0), dusk) * disc(EYEDIR, to_sun, 0.02);
		colour += vec3(0.8, 0.85, 1.0) * (1.0 - day) * (disc(EYEDIR, -to_sun, 0.02) + stars(EYEDIR) * up);
		vec2 deck = EYEDIR.xz / (up + 0.14) * 1.5;
		float thickness = 0.8 * cloudy_noise(deck) + 0.2 * cloudy_noise(deck * 6.0);
		vec3 cloud = mix(1.1 * horizon, vec3(1.05), day * (1.0 - dusk));
		cloud *= 1.0 - 0.3 * smoothstep(0.62, 0.82, thickness);
		colour = mix(colour, cloud, smoothstep(0.52, 0.68, thickness) * smoothstep(0.02, 0.2, up));
	}
	// What lights things from below is the ground.
	COLOR = mix(colour, horizon * vec3(0.3, 0.32, 0.2), smoothstep(0.1, 0.4, -EYEDIR.y));
}
