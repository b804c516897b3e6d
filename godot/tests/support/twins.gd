extends "controls.gd"
## The base of tests that compare a scripted character with a stock body.

const APART := Vector3(0, 0, 5)


## Loam's body and then a stock one, side by side and at rest.
func pair(settings = {}, feet = Vector3.ZERO):
	var bodies = [
		controller("LoamCharacter3D", feet, settings), controller("CharacterBody3D", feet + APART, settings)
	]
	await wait(0.4)
	return bodies


func give(bodies, property, value):
	for body in bodies:
		body.set(property, value)


func check_alike(bodies, what, tolerance = 0.05):
	check_near(bodies[0].position, bodies[1].position - APART, tolerance, what)
	for method in ["is_on_floor", "is_on_wall", "is_on_ceiling", "is_on_floor_only"]:
		check_equal(bodies[0].call(method), bodies[1].call(method), "%s, %s" % [what, method])
	check_near(bodies[0].velocity, bodies[1].velocity, 0.05, what + ", its velocity")
