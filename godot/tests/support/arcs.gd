extends "trackers.gd"
## The base of tests of an arc by itself.

const HAND := Vector3(0, 1.3, 0)
const EAST := -PI / 2


func arc_at(place = HAND, pitch = 0.0, yaw = 0.0, parent = stage):
	var arc = LoamTeleportArc3D.new()
	arc.position = place
	arc.rotation = Vector3(pitch, yaw, 0)
	arc.aiming = true
	return add(arc, parent)


func finds_target(arc):
	await ticks(3)
	return arc.has_target()


## Where a level throw from `HAND` meets y = 0.
func level_landing(speed = 10.0, gravity = 9.8):
	return Vector3(0, 0, -speed * sqrt(2 * HAND.y / gravity))


func dots_of(arc):
	var multimesh = arc._look.dots.multimesh
	var buffer = multimesh.buffer
	var place = func(i):
		return arc._look.dots.position + Vector3(buffer[i * 12 + 3], buffer[i * 12 + 7], buffer[i * 12 + 11])
	return range(arc._points.size()).map(place)
