extends "../../support/case.gd"
## Each of these must fail; engine/programs.gd sees that it does.


func test_a_false_check():
	check_equal(1, 2)


func test_no_check():
	await ticks()


func test_a_script_error():
	check(true, "")
	stage.no_such_method()


func test_an_engine_error():
	check(true, "")
	stage.remove_child(stage)


func test_an_error_that_never_came():
	check_logs("anything", func(): pass)
