// Rivers and lakes. The depth comes with the mesh, so only the reflection of the land, on Forward+, reads the screen.
shader_type spatial;
render_mode cull_disabled;

// Along x and z, in metres a second.
varying vec2 flow;

void vertex() {
	flow = CUSTOM0.xy;
}

#include "water.gdshaderinc"
