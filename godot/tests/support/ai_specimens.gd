extends "ai.gd"
## The part of `specimens.gd` that is about AI nodes.

const AI_NODES := {
	"LoamBehaviorTree": {"blackboard": {"coins": 2}},
	"LoamBrain3D": {"sight_distance": 30.0, "target_group": &"prey"},
	"LoamRoutine": {"pace": 5.0},
	"LoamBTAction": {},
	"LoamBTBrainState": {"states": 1},
	"LoamBTCanSee": {"sight_distance": 30.0},
	"LoamBTComposite": {},
	"LoamBTCondition": {"key": &"target", "comparison": 2, "value": 7},
	"LoamBTCooldown": {"seconds": 0.0},
	"LoamBTDecorator": {},
	"LoamBTFace": {"key": &"ahead"},
	"LoamBTInverter": {},
	"LoamBTMelee": {"reach": 30.0},
	"LoamBTMove": {"distance": 30.0},
	"LoamBTParallel": {"succeed_on_one": true},
	"LoamBTRandomSelector": {},
	"LoamBTRanged": {"reach": 30.0},
	"LoamBTRepeat": {"times": 1},
	"LoamBTRetry": {"attempts": 1},
	"LoamBTSelector": {"reactive": true},
	"LoamBTSequence": {"reactive": true},
	"LoamBTSet": {"key": &"coins", "value": 7},
	"LoamBTSubtree": {},
	"LoamBTTimeout": {"seconds": 9.0},
	"LoamBTWait": {"seconds": 0.0},
}
const FAR := Vector3(0, 0, -25)


## With those settings, each of a tree's nodes succeeds at once.
func works_in_a_tree(node, props):
	var runner = node.get_parent()
	var target = player(FAR)
	var child = action(LoamBTNode.FAILURE if node is LoamBTInverter else LoamBTNode.SUCCESS)
	var brain = sentry({}, runner.get_parent())
	target.reparent(props)
	runner.blackboard = {"target": target, "ahead": FAR}
	node.add_child(child)
	var script = node.get_script()
	if node is LoamBTAction:
		node.set_script(Props.script("extends LoamBTAction\nfunc _tick(_delta): return SUCCESS"))
	elif node is LoamBTComposite:
		node.set_script(
			Props.script(
				"extends LoamBTComposite\nfunc _next_child(last, _status): return 0 if last < 0 else SUCCEED"
			)
		)
	var status = runner.tick(0.1)
	node.set_script(script)
	child.free()
	brain.free()
	return status == LoamBTNode.SUCCESS


func works_loam_behavior_tree(runner, _props):
	var leaf = add(action(), runner)
	await ticks(3)
	var events = leaf.events.duplicate()
	leaf.free()
	return events == ["start", "tick", "tick", "tick"]


func works_loam_brain_3d(brain, props):
	add(made(Node3D.new(), {"position": FAR}), props).add_to_group("prey")
	await ticks(LOOK)
	return brain.state == LoamBrain3D.STATE_CHASING


func works_loam_routine(routine, _props):
	routine.stops = [made(LoamRoutineStop.new(), {"offset": FAR})]
	await ticks(2)
	var place = routine.get_parent().position
	routine.stops = []
	routine.get_parent().position = Vector3.ZERO
	return place == FAR
