extends "../../support/case.gd"
## For scripts/tests/runner.bats. The second test stops the main thread, unless the file
## `DEADLOCK_ONCE` says that it has.


func test_first():
	check_equal(stage.get_parent(), tree.root)


func test_stops():
	var marker = OS.get_environment("DEADLOCK_ONCE")
	if not FileAccess.file_exists(marker):
		if marker:
			FileAccess.open(marker, FileAccess.WRITE).close()
		Semaphore.new().wait()
	check(FileAccess.file_exists(marker), "it did not stop")
