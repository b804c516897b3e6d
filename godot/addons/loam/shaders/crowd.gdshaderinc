// Poses the vertices of a LoamCrowd3D's scene. In a shader of your own, include this and begin vertex() with:
//
//     loam_animate(INSTANCE_CUSTOM, CUSTOM0, CUSTOM1, VERTEX, NORMAL, TANGENT, BINORMAL);

// Each row is a frame, with the three rows of each bone's transform side by side.
uniform highp sampler2D loam_frames : filter_nearest, repeat_disable;

// The rows of a vertex's transform in one frame.
mat4 loam_skin(int frame, vec4 bones, vec4 weights) {
	mat4 rows = mat4(0.0);
	for (int i = 0; i < 4; i++) {
		if (weights[i] > 0.0) {
			int column = 3 * int(bones[i] + 0.5);
			rows[0] += texelFetch(loam_frames, ivec2(column, frame), 0) * weights[i];
			rows[1] += texelFetch(loam_frames, ivec2(column + 1, frame), 0) * weights[i];
			rows[2] += texelFetch(loam_frames, ivec2(column + 2, frame), 0) * weights[i];
		}
	}
	return rows;
}

// `frames` is the agent's frame, how far it is on to the next, the frame that it is fading from, and how much of that shows.
void loam_animate(
	vec4 frames, vec4 bones, vec4 weights, inout vec3 vertex, inout vec3 normal, inout vec3 tangent, inout vec3 binormal
) {
	int frame = int(frames.x + 0.5);
	mat4 rows = loam_skin(frame, bones, weights);
	if (frames.y > 0.0) {
		rows += (loam_skin(frame + 1, bones, weights) - rows) * frames.y;
	}
	if (frames.w > 0.0) {
		rows += (loam_skin(int(frames.z + 0.5), bones, weights) - rows) * frames.w;
	}
	vertex = (vec4(vertex, 1.0) * rows).xyz;
	normal = normalize((vec4(normal, 0.0) * rows).xyz);
	tangent = normalize((vec4(tangent, 0.0) * rows).xyz);
	binormal = normalize((vec4(binormal, 0.0) * rows).xyz);
}
