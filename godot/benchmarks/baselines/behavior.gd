extends RefCounted
## A lean behaviour tree in typed GDScript: a node for each task, one call for each that runs, and
## children in an array.

enum Status { SUCCESS = 1, FAILURE, RUNNING }


class Task:
	extends Node

	var tasks: Array[Task] = []

	func tick(_blackboard: Dictionary, _now: float) -> Status:
		return Status.FAILURE

	func interrupt() -> void:
		pass


## A sequence or a selector, by the status that it goes on after.
class Series:
	extends Task

	var goes_on := Status.SUCCESS
	var reactive := false
	var _running := -1

	func tick(blackboard: Dictionary, now: float) -> Status:
		for index in range(0 if reactive or _running < 0 else _running, tasks.size()):
			var status := tasks[index].tick(blackboard, now)
			if status != goes_on:
				if _running > index:
					tasks[_running].interrupt()
				_running = index if status == Status.RUNNING else -1
				return status
		_running = -1
		return goes_on

	func interrupt() -> void:
		if _running >= 0:
			tasks[_running].interrupt()
			_running = -1


class Inverter:
	extends Task

	func tick(blackboard: Dictionary, now: float) -> Status:
		var status := tasks[0].tick(blackboard, now)
		if status == Status.RUNNING:
			return status
		return Status.FAILURE if status == Status.SUCCESS else Status.SUCCESS

	func interrupt() -> void:
		tasks[0].interrupt()


class Cooldown:
	extends Task

	var seconds := 1.0
	var _began := -INF

	func tick(blackboard: Dictionary, now: float) -> Status:
		if now - _began < seconds:
			return Status.FAILURE
		var status := tasks[0].tick(blackboard, now)
		if status == Status.SUCCESS:
			_began = now
		return status

	func interrupt() -> void:
		tasks[0].interrupt()


class Wait:
	extends Task

	var seconds := 1.0
	var _began := -1.0

	func tick(_blackboard: Dictionary, now: float) -> Status:
		if _began < 0.0:
			_began = now
		if now - _began < seconds:
			return Status.RUNNING
		_began = -1.0
		return Status.SUCCESS

	func interrupt() -> void:
		_began = -1.0


class IsTrue:
	extends Task

	var key := &""

	func tick(blackboard: Dictionary, _now: float) -> Status:
		return Status.SUCCESS if blackboard.get(key) else Status.FAILURE


class IsLess:
	extends Task

	var key := &""
	var value := 0

	func tick(blackboard: Dictionary, _now: float) -> Status:
		return Status.SUCCESS if blackboard[key] < value else Status.FAILURE


class Write:
	extends Task

	var key := &""
	var value := 0

	func tick(blackboard: Dictionary, _now: float) -> Status:
		blackboard[key] = value
		return Status.SUCCESS
