extends "case.gd"
## The base of tests that wear a scripted headset. Poses are in the play area, in real metres.

const Props := preload("props.gd")
const RIG := preload("res://addons/loam/xr/rig.tscn")
const EYES := Vector3(0, 1.6, 0)

var head = XRPositionalTracker.new()
var left = XRControllerTracker.new()
var right = XRControllerTracker.new()


func wear():
	head.type = XRServer.TRACKER_HEAD
	var trackers = {"head": head, "left_hand": left, "right_hand": right}
	for name in trackers:
		trackers[name].name = name
		XRServer.add_tracker(trackers[name])
		afterwards(XRServer.remove_tracker.bind(trackers[name]))
	stand(EYES)


## A rig on the ground, worn and settled.
func start(rig = RIG.instantiate()):
	wear()
	add(Props.ground())
	add(rig)
	await ticks(5)
	return rig


func use_world_scale(size):
	XRServer.world_scale = size
	afterwards(func(): XRServer.world_scale = 1.0)


func pose(tracker, place, yaw = 0.0, pitch = 0.0):
	var transform = Transform3D(Basis.from_euler(Vector3(pitch, yaw, 0)), place)
	tracker.set_pose("default", transform, Vector3.ZERO, Vector3.ZERO, XRPose.XR_TRACKING_CONFIDENCE_HIGH)


## With both hands level, in front of the chest.
func stand(eyes, yaw = 0.0):
	pose(head, eyes, yaw)
	pose(left, eyes + Vector3(-0.1, -0.3, -0.2).rotated(Vector3.UP, yaw), yaw)
	pose(right, eyes + Vector3(0.1, -0.3, -0.2).rotated(Vector3.UP, yaw), yaw)


## At 1.2 m/s, and then stands for a moment.
func walk(way, each = func(): pass):
	var from = head.get_pose("default").transform.origin
	var count = ceili(way.length() / 0.02)
	for step in count:
		stand(from + way * (step + 1) / count)
		await ticks()
		each.call()
	await ticks(15)


func give(tracker, input, value, count = 3):
	tracker.set_input(input, value)
	await ticks(count)


func squeeze(tracker):
	await give(tracker, "grip", 1.0)
	await give(tracker, "grip", 0.0)


## Aims, lets go and waits out the fade. Gives the target that it had.
func teleport(rig, stick = Vector2(0, 1), tracker = left):
	await give(tracker, "primary", stick)
	var target = rig.arc.get_target()
	await give(tracker, "primary", Vector2.ZERO, 25)
	return target


func under_head(rig):
	return Vector3(rig.head.global_position.x, rig.global_position.y, rig.head.global_position.z)


func darkness(rig):
	return rig._view_fade.get_darkness()
