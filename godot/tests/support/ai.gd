extends "case.gd"
## What the tests of brains and trees put on their stage.

const Props := preload("props.gd")
## Two looks, so that one has surely come.
const LOOK := 12
const VICTIM := """extends %s
var taken := []
func take_damage(amount): taken.append(amount)
"""
const ACTION := """extends LoamBTAction
var result = RUNNING
var events := []
var deltas := []
var on_tick := func(): pass
var on_interrupt := func(): pass
func _start(): events.append("start")
func _interrupt():
	events.append("interrupt")
	on_interrupt.call()
func _tick(delta: float) -> int:
	events.append("tick")
	deltas.append(delta)
	var given = result
	on_tick.call()
	return given
"""

var _action_script = Props.script(ACTION)


## A point in the group `player`, which lists the damage that it takes.
func player(place, type = "Node3D"):
	var node = Props.character() if type == "LoamCharacter3D" else ClassDB.instantiate(type)
	node.set_script(Props.script(VICTIM % type))
	node.position = place
	node.add_to_group("player")
	return add(node)


## A brain with no body, 1.5 m up. Its `changes` meta lists its states.
func sentry(settings = {}, parent = stage):
	var brain = made(LoamBrain3D.new(), settings)
	brain.position.y = 1.5
	var changes = []
	var acts = []
	brain.set_meta("changes", changes)
	brain.set_meta("acts", acts)
	brain.state_changed.connect(func(state, _previous): changes.append(state))
	brain.acted.connect(func(action, _target): acts.append(action))
	return add(brain, parent)


## The brain of a new character, which faces -z.
func monster(feet = Vector3.ZERO, settings = {}):
	return sentry(settings, add(Props.character(feet)))


func style(kind, settings = {}):
	return made(LoamFightingStyle.new(), settings.merged({"kind": kind}))


## One of a tree's nodes, by the end of its class's name.
func bt(kind, children = [], settings = {}):
	var node = made(ClassDB.instantiate("LoamBT" + kind), settings)
	for child in children:
		node.add_child(child)
	return node


## An action that gives its `result`, and lists what it is asked in `events`.
func action(result = LoamBTNode.RUNNING):
	var node = _action_script.new()
	node.result = result
	return node


func tree_of(root, is_automatic = false, actor = add(Node3D.new())):
	var result = LoamBehaviorTree.new()
	result.auto_tick = is_automatic
	result.add_child(root)
	return add(result, actor)


func skip(seconds):
	GameClock.advance(GameClock.real_seconds(seconds))


## The seconds until `holds` gave true, or `INF` if that took more than `limit`.
func seconds_until(holds, limit):
	for tick in roundi(limit * 60):
		if holds.call():
			return tick / 60.0
		await ticks()
	return INF


func flat_distance(from, to):
	return (to - from).slide(Vector3.UP).length()
