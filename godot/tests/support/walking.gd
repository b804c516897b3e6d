extends "case.gd"
## The base of tests that walk one character about.

const Props := preload("../support/props.gd")

var walker


func stand_on_ground():
	add(Props.ground())
	walker = add(Props.character())
	await ticks(5)


func walk(velocity, tick_count):
	var start = walker.position
	walker.desired_velocity = velocity
	await ticks(tick_count)
	return walker.position - start
