extends "saves.gd"
## The base of tests of player controllers.

## Godot's script template, with its input in variables.
const CONTROLLER := """extends %s
var wish := Vector3.ZERO
var leap := 0.0
var is_idle := false
func _physics_process(delta):
	if is_idle: return
	if not is_on_floor(): velocity += Vector3.DOWN * 9.8 * delta
	if leap > 0 and is_on_floor():
		velocity.y = leap
		leap = 0
	velocity.x = wish.x
	velocity.z = wish.z
	move_and_slide()
"""

var rate := 60


## Runs a test at 30, 60 and 120 ticks a second, each time on an empty stage.
func at_each_rate(test):
	afterwards(func(): Engine.physics_ticks_per_second = 60)
	for each in [30, 60, 120]:
		rate = each
		Engine.physics_ticks_per_second = rate
		await ticks(2)
		var before = failures.size()
		await test.call()
		for index in range(before, failures.size()):
			failures[index] += " at %d Hz" % rate
		clear()


func clear():
	for node in stage.get_children():
		node.free()


func wait(seconds):
	await each_tick(seconds)


func hero(profile = {}, feet = Vector3.ZERO):
	var body = Props.character(feet)
	body.motion_profile = made(LoamMotionProfile.new(), profile)
	return add(body)


## A capsule with the template's script.
func controller(type = "LoamCharacter3D", feet = Vector3.ZERO, settings = {}):
	var body = Props.script(CONTROLLER % type).new()
	var capsule = made(CapsuleShape3D.new(), {"radius": 0.4, "height": 1.8})
	body.position = feet
	return add(made(Props.with_shape(body, capsule, Vector3(0, 0.9, 0)), settings))


## The greatest height that it reaches in this many seconds.
func peak(body, seconds):
	var heights = []
	await each_tick(seconds, func(): heights.append(body.position.y))
	return heights.max()


## It rises along x from x = 2.
func ramp(degrees, width = 60.0):
	var body = Props.box(Vector3(2, 0, 0), Vector3(40, 1, width))
	body.get_child(0).position = Vector3(20, -0.5, 0)
	body.rotation_degrees.z = degrees
	return add(body)


## They rise along x from x = 1, to a landing.
func stairs(count = 8, rise = 0.2):
	for index in count:
		add(Props.box(Vector3(11 + index * 0.3, rise * (index + 0.5), 0), Vector3(20, rise, 20)))


func listed(source: Signal):
	var heard = []
	source.connect(func(value = true): heard.append(value))
	return heard


func standing(profile = {}):
	add(Props.ground())
	var body = hero(profile)
	await wait(0.2)
	return body


## Water 3 m deep, with its surface at y = 0. A bank 0.3 m higher starts at x = 6.
func pool():
	add(Props.box(Vector3(0, -3.5, 0), Vector3(60, 1, 60)))
	add(Props.box(Vector3(16, -1.35, 0), Vector3(20, 3.3, 60)))
	add(Props.box(Vector3(0, -1.5, 0), Vector3(40, 3, 60), LoamWater3D.new()))


## A wall 4 m tall that starts at x = 2, with a ladder on it.
func ladder():
	add(Props.ground())
	add(Props.box(Vector3(12, 2, 0), Vector3(20, 4, 200)))
	add(Props.box(Vector3(1.95, 2, 0), Vector3(0.8, 4, 0.1), LoamLadder3D.new())).rotation.y = -PI / 2
