extends "../../support/case.gd"
## Keeps every worker thread busy until Jolt has run out of jobs; engine/programs.gd sees that it passes.


func test_a_body_still_falls():
	var body = add(RigidBody3D.new())
	var gate = Semaphore.new()
	var threads = OS.get_processor_count()
	var tasks = range(threads).map(func(_index): return WorkerThreadPool.add_task(gate.wait, true))
	var watcher = Opener.new(gate, threads)
	OS.add_logger(watcher)
	while not watcher.has_opened:
		await ticks()
	OS.remove_logger(watcher)
	tasks.map(WorkerThreadPool.wait_for_task_completion)
	check(body.position.y < -1.0, "it has not fallen")


class Opener:
	extends Logger

	var has_opened = false
	var _open

	func _init(gate, threads):
		_open = gate.post.bind(threads)

	func _log_error(_function, _file, _line, _code, _rationale, _notify, _type, _backtraces):
		has_opened = true
		_open.call()
