// The default materials of dungeons, walls and floors, projected along whichever world axis a face is nearest to.
shader_type spatial;
// Outside a dungeon, where a corner of one face meets an edge of another, rounding can miss a pixel. With back
// faces drawn, that pixel shows the far side of the wall and not the sky.
render_mode cull_disabled;

#include "noise.gdshaderinc"

uniform int pattern : hint_enum("Concrete", "Paint", "Tile", "Rust", "Grate", "Hazard", "Roof", "Brick", "Plaster", "Planks");
uniform vec3 colour : source_color = vec3(0.6);

varying vec3 place;
varying vec3 world_normal;

void vertex() {
	place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
	world_normal = MODEL_NORMAL_MATRIX * NORMAL;
}

// The share of a pixel that lines `width` metres wide and `spacing` apart cover.
float lines(float position, float spacing, float width, float pixel) {
	float gap = abs(fract(position / spacing + 0.5) - 0.5) * spacing;
	float sharp = clamp((width / 2.0 - gap) / pixel + 0.5, 0.0, min(width / pixel, 1.0));
	return mix(sharp, width / spacing, smoothstep(0.25, 0.6, pixel / spacing));
}

float grid(vec2 uv, vec2 spacing, float width, vec2 pixel) {
	return max(lines(uv.x, spacing.x, width, pixel.x), lines(uv.y, spacing.y, width, pixel.y));
}

// From -0.5 to 0.5, the same all over one cell of a grid.
float panel(vec2 uv, vec2 spacing) {
	return cell_random(ivec2(floor(uv / spacing))) - 0.5;
}

void fragment() {
	vec3 facing = abs(world_normal);
	// The bias keeps a face at exactly 45 degrees from flickering between two axes.
	bool is_wall = max(facing.x, facing.z) > facing.y * 1.1;
	vec2 uv = is_wall ? (facing.x > facing.z * 1.01 ? place.zy : place.xy) : place.xz;
	vec2 pixels = max(fwidth(uv), 0.0001);
	float pixel = max(pixels.x, pixels.y);
	float stains = grain(uv * vec2(1.0, is_wall ? 0.3 : 1.0), pixel, 0.9);
	float grit = grain(uv, pixel, 22.0);

	vec3 albedo = colour;
	ROUGHNESS = 0.9;
	if (pattern == 0) {
		albedo *= 1.0 + 0.16 * panel(uv, vec2(3.0, 1.5)) - 0.45 * grid(uv, vec2(3.0, 1.5), 0.025, pixels);
	} else if (pattern == 1) {
		float course = floor(uv.y / 0.25);
		albedo *= 1.0 - 0.3 * grid(uv + vec2(0.25 * course, 0.0), vec2(0.5, 0.25), 0.012, pixels);
		ROUGHNESS = 0.6;
	} else if (pattern == 2) {
		float grout = grid(uv, vec2(0.5), 0.02, pixels);
		albedo *= 1.0 + 0.2 * panel(uv, vec2(0.5)) - 0.7 * grout;
		ROUGHNESS = mix(0.35 + 0.4 * stains, 0.9, grout);
	} else if (pattern == 3) {
		float worn = smoothstep(-0.05, 0.25, stains + 0.5 * grain(uv, pixel, 4.0));
		albedo = mix(albedo, vec3(0.1, 0.095, 0.09), 0.7 * worn);
		albedo *= 1.0 + 0.3 * panel(uv, vec2(1.0, 2.0)) - 0.6 * grid(uv, vec2(1.0, 2.0), 0.025, pixels);
		ROUGHNESS = mix(0.9, 0.55, worn);
	} else if (pattern == 4) {
		albedo *= 0.15 + 1.2 * max(grid(uv, vec2(0.125), 0.035, pixels), grid(uv, vec2(1.0), 0.09, pixels));
		ROUGHNESS = 0.55;
	} else if (pattern == 5) {
		albedo = mix(albedo, vec3(0.02), lines(uv.x + uv.y, 0.5, 0.25, pixels.x + pixels.y));
		ROUGHNESS = 0.7;
	} else if (pattern == 6) {
		albedo *= 1.0 - 0.4 * grid(uv, vec2(2.0), 0.05, pixels);
	} else if (pattern == 7) {
		const vec2 BRICK = vec2(0.25, 0.1);
		vec2 bonded = uv + vec2(0.125 * floor(uv.y / BRICK.y), 0.0);
		albedo *= 1.0 + 0.55 * panel(bonded, BRICK) * (1.0 - smoothstep(0.03, 0.1, pixel));
		albedo = mix(albedo, vec3(0.5, 0.46, 0.4), grid(bonded, BRICK, 0.011, pixels));
	} else if (pattern == 8) {
		stains *= 0.25;
		grit *= 0.3;
	} else {
		const vec2 BOARD = vec2(1.5, 0.125);
		vec2 staggered = uv + vec2(0.57 * floor(uv.y / BOARD.y), 0.0);
		albedo *= 1.0 + 0.35 * panel(staggered, BOARD) * (1.0 - smoothstep(0.04, 0.12, pixel));
		albedo *= 1.0 - 0.6 * grid(staggered, BOARD, 0.005, pixels);
		grit = grain(staggered * vec2(0.06, 1.0), pixel, 45.0);
		ROUGHNESS = 0.65;
	}
	ALBEDO = albedo * (1.0 + 0.55 * stains + 0.3 * grit);
}
