// The coarse copy of the ground that casts its shadow.
shader_type spatial;
render_mode unshaded;

void vertex() {
	// A slope that the light only grazes would otherwise shade itself in stripes.
	VERTEX.y -= 0.7;
}
