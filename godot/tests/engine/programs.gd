extends "../support/case.gd"
## What only a whole run of Godot shows: its start, its exit, and the test runner's verdict.

const Props := preload("../support/props.gd")


func test_a_game_exits_cleanly_with_lambdas_connected_and_terrain_loading():
	var run = Props.run_godot(["-s", "tests/programs/lambdas_at_exit.gd"])
	check_equal(run.code, 0, run.output)
	check("a minute" in run.output and not ("ERROR" in run.output or "WARNING" in run.output), run.output)


func test_the_runner_fails_every_kind_of_faulty_test():
	var run = Props.run_godot(["-s", "tests/run.gd", "--", "programs/failing"])
	check(run.code == 1 and "0 passed, 5 failed" in run.output, run.output)


func test_the_runner_fails_when_no_test_runs():
	check_equal(Props.run_godot(["-s", "tests/run.gd", "--", "engine", "no such test"]).code, 1)


func test_a_machine_that_starves_the_worker_threads_fails_no_test():
	# A physics thread is one of those workers, and would never run.
	var features = "GODOT_EDITOR_CUSTOM_FEATURES"
	afterwards(OS.set_environment.bind(features, OS.get_environment(features)))
	OS.unset_environment(features)
	var run = Props.run_godot(["--fixed-fps", "60", "-s", "tests/run.gd", "--", "programs/starved"])
	check(LogWatch.STARVED_WORKERS in run.output and "1 passed, 0 failed" in run.output, run.output)


func test_a_game_without_steams_library_runs_as_if_it_made_no_call():
	var run = Props.run_godot(["-s", "tests/programs/steam_game.gd"])
	check(run.code == 0 and "available: false. The game has no" in run.output, run.output)
	check('["", false, 0.0, 0]' in run.output and "ERROR" not in run.output, run.output)
