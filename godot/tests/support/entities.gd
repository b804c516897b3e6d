extends "saves.gd"
## What the tests of entities share.


## A set on the stage, with these components and their defaults.
func entities(components = {}):
	var node = add(made(LoamEntities.new(), {"name": "Entities"}))
	components.keys().map(func(it): node.define(it, components[it]))
	return node
