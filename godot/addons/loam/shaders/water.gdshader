// Rivers and lakes. The depth comes with the mesh, so only the reflection of the land, on Forward+, reads the screen.
shader_type spatial;
render_mode cull_disabled;

#include "water.gdshaderinc"
