// The light that Loam's materials share.

// From 0 in shade to 1 in light. A terminator narrower than a pixel shimmers, so this one never is.
float toon_band(float facing, float edge, float softness) {
	float width = max(softness, fwidth(facing));
	return smoothstep(edge - width, edge + width, facing);
}

// For land and what stands on it: a soft band, with enough of a gradient left to show the shape.
float toon_land(float facing) {
	return 0.42 * toon_band(facing, 0.1, 0.1) + 0.58 * max(facing, 0.0);
}

// Light that has come through a leaf, towards an eye that looks at the light.
vec3 back_light(vec3 to_light, vec3 to_eye) {
	return vec3(1.0, 0.8, 0.3) * pow(max(-dot(to_light, to_eye), 0.0), 3.0);
}

// Whether a leaf's picture has a gap here. Scaling a picture down thins its leaves out, and this makes up for it.
bool is_cut_out(float alpha, vec2 texel) {
	return alpha * (1.0 + 0.13 * log2(max(length(fwidth(texel)), 1.0))) < 0.5;
}

// The Compatibility renderer takes a material's colours as sRGB.
vec3 from_linear(vec3 colour) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	return max(1.055 * pow(max(colour, 0.0), vec3(1.0 / 2.4)) - 0.055, 0.0);
#else
	return colour;
#endif
}
