extends "saves.gd"
## What the tests of dungeon games put on their stage.

const HOUSE := {
	"rooms":
	[
		{"x": [-4, 4], "z": [-8, 0], "tags": ["hall"]},
		{"x": [4.5, 12], "z": [-8, 0], "keys": ["brass"]},
		{"x": [-4, 4], "z": [-16, -8.5], "tags": ["vault"]},
		{"x": [-4, 4], "z": [-16, -8.5], "floor": 4},
	],
	"doorways":
	[
		{"x": [-1, 1], "z": [0, 0.5], "opens": "+z"},
		{"x": [4, 4.5], "z": [-5, -2], "tags": ["side"]},
		{"x": [-1, 1], "z": [-8.5, -8], "lock": "brass"},
	],
	"ramps": [{"x": [-3, 3], "z": [-16, -14], "to": 4, "rises": "+x", "steps": true}],
}


func house(rules = [], parent = stage):
	var plan = made(LoamDungeonPlan.new(), {"json": JSON.stringify(HOUSE)})
	return add(
		made(LoamDungeon3D.new(), {"name": "Dungeon", "plan": plan, "furnishing_rules": rules}), parent
	)


func rule(scene, properties = {}):
	return made(LoamDungeonFurnishing.new(), properties.merged({"scene": scene}))


func hero(feet, parent = stage):
	var body = Props.character(feet)
	body.name = "Hero"
	body.add_to_group("player")
	add(made(LoamInventory.new(), {"name": "Bag"}), body)
	return add(body, parent)


func ghoul():
	var body = Props.character()
	add(made(LoamHealth.new(), {"name": "Health"}), body)
	return Props.packed(body)


func crate(size = Vector3.ONE):
	return Props.packed(Props.with_shape(StaticBody3D.new(), made(BoxShape3D.new(), {"size": size})))


func walk(body, goal, seconds = 30):
	body.steer(LoamSteering.ARRIVE, goal)
	for tick in seconds * 60:
		await ticks()
		if body.has_arrived():
			break
	return body.global_position.distance_to(goal) < 0.3
